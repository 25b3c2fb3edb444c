package framework

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

// Eventually calls check until it returns nil, and ends the test if it never does.
func (c *Cluster) Eventually(check func() error) {
	c.T.Helper()
	controlplane.Eventually(c.T, check)
}

func (c *Cluster) awaitText(ref, template, want string, reached func(string) bool) {
	c.T.Helper()
	c.Eventually(func() error {
		got, err := c.TryGet(ref, template)
		if err == nil && !reached(got) {
			return fmt.Errorf("%s %s is %q in %s, want %s", ref, template, got, c.Namespace, want)
		}
		return err
	})
}

// Await waits until a template gives a text.
func (c *Cluster) Await(ref, template, want string) {
	c.T.Helper()
	c.awaitText(ref, template, strconv.Quote(want), func(got string) bool { return got == want })
}

// AwaitMatch waits until a template gives a text that matches a regular expression, whole.
func (c *Cluster) AwaitMatch(ref, template, pattern string) {
	c.T.Helper()
	c.awaitText(ref, template, "a match of "+pattern, regexp.MustCompile(`(?s)^(`+pattern+`)$`).MatchString)
}

// AwaitThat waits until an object, in its Go type, passes a test, and returns it.
func AwaitThat[O any](c *Cluster, ref string, reached func(*O) bool) (object *O) {
	c.T.Helper()
	c.Eventually(func() error {
		o, err := c.read(ref)
		if err != nil {
			return err
		}
		if object, err = typed[O](o); err == nil && !reached(object) {
			return fmt.Errorf("%s has the spec %v and the status %v", ref, o.Object["spec"], o.Object["status"])
		}
		return err
	})
	return object
}

// Stays checks that a template keeps giving a text, for long enough that a running operator would have changed it.
func (c *Cluster) Stays(ref, template, want string) {
	c.T.Helper()
	for range 10 {
		time.Sleep(70 * time.Millisecond)
		if got := c.Get(ref, template); got != want {
			c.T.Fatalf("%s %s is %q in %s, want it to stay %q", ref, template, got, c.Namespace, want)
		}
	}
}

// AwaitReplicas waits for a Deployment's count.
func (c *Cluster) AwaitReplicas(deployment string, want int) {
	c.T.Helper()
	c.Await("Deployment/"+deployment, Replicas, strconv.Itoa(want))
}

// AwaitRecord waits for the original and the present values in the record of an object, such as "Deployment/web".
func (c *Cluster) AwaitRecord(ref, original, present string) {
	c.T.Helper()
	c.Await(Record(ref), "{.spec.original}, {.spec.present.values}", original+", "+present)
}

// Record names the ScheduledTarget of an object of a kind that Tidetable knows.
func Record(ref string) string {
	return v1alpha1.KindScheduledTarget + "/" + strings.ToLower(strings.Replace(ref, "/", "-", 1))
}

// AwaitGone waits until an object does not exist.
func (c *Cluster) AwaitGone(ref string) {
	c.T.Helper()
	c.Eventually(func() error {
		if _, err := c.read(ref); !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s is still there (%w)", ref, err)
		}
		return nil
	})
}

type withConditions struct {
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// AwaitCondition waits for a current condition whose "Status Reason: message" starts with a regular expression, and returns its message.
func (c *Cluster) AwaitCondition(ref, conditionType, pattern string) (message string) {
	c.T.Helper()
	c.Eventually(func() error {
		o, err := c.read(ref)
		if err != nil {
			return err
		}
		got := meta.FindStatusCondition(Must(typed[withConditions](o))(c.T).Status.Conditions, conditionType)
		if got == nil || got.ObservedGeneration != o.GetGeneration() ||
			!regexp.MustCompile("^"+pattern).MatchString(fmt.Sprintf("%s %s: %s", got.Status, got.Reason, got.Message)) {
			return fmt.Errorf("%s has %s %+v, want %q", ref, conditionType, got, pattern)
		}
		message = got.Message
		return nil
	})
	return message
}

// AwaitReady waits until Ready is true.
func (c *Cluster) AwaitReady(ref string) {
	c.T.Helper()
	c.AwaitCondition(ref, v1alpha1.ConditionReady, "True")
}

// AwaitDisowned waits until Tidetable has given up the fields that it wrote.
func (c *Cluster) AwaitDisowned(ref string) {
	c.T.Helper()
	const owned = `.metadata.managedFields[?(@.manager=="tidetable")].fieldsV1`
	c.Await(ref, "{"+owned+".f:spec}{"+owned+".f:metadata}", "")
}

// AwaitNoTrace waits until an object carries nothing of Tidetable's.
func (c *Cluster) AwaitNoTrace(ref string) {
	c.T.Helper()
	c.awaitText(ref, "{.metadata}", "nothing of Tidetable's", func(got string) bool { return !strings.Contains(got, "tidetable") })
}
