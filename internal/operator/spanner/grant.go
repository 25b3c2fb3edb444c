package spanner

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

// Grant lets one namespace use the operator's own Google identity.
type Grant struct {
	Namespace string
	// Instance is PROJECT/INSTANCE, PROJECT/* or *.
	Instance string
	// Impersonate is the one account that the identity may act as; "" grants direct use, and only that.
	Impersonate string
}

// parseGrant reads the value of --spanner-grant.
func parseGrant(text string) (Grant, error) {
	var grant Grant
	unset := map[string]*string{"namespace": &grant.Namespace, "instance": &grant.Instance, "impersonate": &grant.Impersonate}
	for part := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(part, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		// An empty impersonate= is refused too: read as absent, it would grant direct use.
		if unset[key] == nil || value == "" {
			return Grant{}, fmt.Errorf("%q is unknown, repeated or empty; write namespace=team-a,instance=my-project/orders, "+
				"add ,impersonate=ACCOUNT if wanted, and repeat the flag for more", part)
		}
		*unset[key] = value
		delete(unset, key)
	}
	return grant, grant.check()
}

func (g Grant) check() error {
	if len(validation.IsDNS1123Label(g.Namespace)) > 0 {
		return fmt.Errorf("namespace: %q is not the name of one namespace; write namespace=team-a", g.Namespace)
	}
	if err := checkInstances(g.Instance); err != nil {
		return fmt.Errorf("instance: %w", err)
	}
	if err := sizing.Account.Check(g.Impersonate); g.Impersonate != "" && err != nil {
		return fmt.Errorf("impersonate: %w", err)
	}
	return nil
}

func checkInstances(pattern string) error {
	project, instance, found := strings.Cut(pattern, "/")
	switch {
	case pattern == "*":
		return nil
	case !found:
		return fmt.Errorf("%q is not PROJECT/INSTANCE; write instance=my-project/orders, my-project/* or *", pattern)
	case instance == "*":
		return sizing.ProjectID.Check(project)
	}
	return errors.Join(sizing.ProjectID.Check(project), sizing.InstanceID.Check(instance))
}

// String spells the grant as parseGrant reads it.
func (g Grant) String() string {
	text := "namespace=" + g.Namespace + ",instance=" + g.Instance
	if g.Impersonate != "" {
		text += ",impersonate=" + g.Impersonate
	}
	return text
}

// grantFor returns the narrowest grant that serves an object which has no key of its own.
func grantFor(object *v1alpha1.SpannerAutoscaler) Grant {
	grant := Grant{Namespace: object.Namespace, Instance: object.Spec.Instance.ProjectID + "/" + object.Spec.Instance.InstanceID}
	if object.Spec.Credentials != nil {
		grant.Impersonate = object.Spec.Credentials.Impersonate
	}
	return grant
}

// coveredBy reports whether another grant allows all that this one does.
func (g Grant) coveredBy(other Grant) bool {
	project, _, _ := strings.Cut(g.Instance, "/")
	return g.Namespace == other.Namespace && g.Impersonate == other.Impersonate &&
		(other.Instance == g.Instance || other.Instance == project+"/*" || other.Instance == "*")
}
