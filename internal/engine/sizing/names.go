package sizing

import (
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Name is the syntax of one kind of name, as in the CRD. Names end up in Monitoring filters and in URLs,
// so none admits a quote, a space or a slash.
type Name struct {
	pattern   *regexp.Regexp
	maxLength int
	meaning   string
}

// The names in a spec.
var (
	ProjectID = Name{regexp.MustCompile(`^([a-z0-9][-a-z0-9.]*:)?[a-z]([-a-z0-9]*[a-z0-9])?$`), 128,
		"a project's ID (not its number or path) in lower-case letters, digits and hyphens, such as my-project"}
	InstanceID = Name{regexp.MustCompile(`^[a-z][-a-z0-9]*[a-z0-9]$`), 64,
		"an instance's ID (not its path) in lower-case letters, digits and hyphens, such as orders"}
	Account = Name{regexp.MustCompile(`^[a-z0-9][-a-z0-9_.]*@[a-z0-9][-a-z0-9.]*\.gserviceaccount\.com$`), 254,
		"a service account's address in lower case, such as scaler@my-project.iam.gserviceaccount.com"}
	secretName = Name{regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`), 253,
		"the name of a Secret in this object's own namespace, such as gcp"}
	secretKey = Name{regexp.MustCompile(`^[-._a-zA-Z0-9]+$`), 253,
		"the key of an entry in the Secret, such as key.json"}
)

// Check says what is wrong with a name, if anything.
func (n Name) Check(name string) error {
	switch {
	case name == "":
		return fmt.Errorf("is missing; write %s", n.meaning)
	case len(name) > n.maxLength:
		return fmt.Errorf("is longer than %d characters; write %s", n.maxLength, n.meaning)
	case !n.pattern.MatchString(name):
		return fmt.Errorf("%q is not %s", name, n.meaning)
	}
	return nil
}

func (c *compiler) names(path *field.Path, spec *v1alpha1.SpannerAutoscalerSpec) {
	check := func(path *field.Path, syntax Name, name string) {
		if err := syntax.Check(name); err != nil {
			c.Refuse(path, "%v", err)
		}
	}
	check(path.Child("instance", "projectId"), ProjectID, spec.Instance.ProjectID)
	check(path.Child("instance", "instanceId"), InstanceID, spec.Instance.InstanceID)
	if spec.Credentials == nil {
		return
	}
	if account := spec.Credentials.Impersonate; account != "" {
		check(path.Child("credentials", "impersonate"), Account, account)
	}
	if ref := spec.Credentials.SecretRef; ref != nil {
		check(path.Child("credentials", "secretRef", "name"), secretName, ref.Name)
		check(path.Child("credentials", "secretRef", "key"), secretKey, ref.Key)
	}
}
