package controlplane

import (
	"context"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// StartOperatorWithWebhooks is StartOperator with the chart's default, under which applies and deploys go through it.
func (c *ControlPlane) StartOperatorWithWebhooks(ctx context.Context, args ...string) (*Operator, error) {
	address := FreeAddress()
	if err := c.InstallWebhooks(ctx, address); err != nil {
		return nil, err
	}
	operator, err := c.StartOperator(ctx, append(args, "--webhook-bind-address="+address)...)
	if err != nil {
		return nil, err
	}
	return operator, c.AwaitWebhooks(ctx)
}

// InstallWebhooks applies the shipped Secret and webhook configurations, with a loopback address in place of the Service.
func (c *ControlPlane) InstallWebhooks(ctx context.Context, address string) error {
	if _, err := c.OperatorUser(); err != nil { // for its namespace
		return err
	}
	objects, err := c.Shipped("Secret", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
	if err != nil {
		return err
	}
	for _, configuration := range objects[1:] {
		webhook := configuration.Object["webhooks"].([]any)[0].(map[string]any)
		path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
		webhook["clientConfig"] = map[string]any{"url": "https://" + address + path}
	}
	return c.ApplyObjects(ctx, objects...)
}

// AwaitWebhooks waits until the API server gets an answer from the operator. A webhook that it cannot reach is ignored.
func (c *ControlPlane) AwaitWebhooks(ctx context.Context) error {
	return Until(ctx, func() error {
		invalid := &v1alpha1.Calendar{Spec: v1alpha1.CalendarSpec{Holidays: []string{"ZZ"}}}
		invalid.Name = "invalid"
		if err := c.Client.Create(ctx, invalid, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "admission webhook") {
			return errors.Join(errors.New("the webhook does not refuse an unknown country"), err)
		}
		return nil
	})
}
