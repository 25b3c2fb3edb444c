package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/test/controlplane"
)

const (
	deployments = "deployments"
	autoscalers = "horizontalpodautoscalers"
)

// changes tells what the operator writes to the demo's workloads.
type changes struct {
	*controlplane.ControlPlane
	audit    *controlplane.Audit
	operator string
	values   map[object]string
}

type object struct{ resource, name string }

// follow shows the workloads as they are, and notes the operator's writes from now on.
func (d demo) follow(ctx context.Context) (*changes, error) {
	operator, err := d.OperatorUser()
	if err != nil {
		return nil, err
	}
	c := &changes{ControlPlane: d.ControlPlane, operator: operator.Name, values: map[object]string{}}
	fmt.Println()
	for _, o := range []object{{deployments, "web"}, {deployments, "api"}, {autoscalers, "api"}} {
		label, value, err := c.read(ctx, o)
		if err != nil {
			return nil, err
		}
		c.values[o] = value
		fmt.Printf("    %s %s\n", label, value)
	}
	c.audit, err = d.OpenAudit()
	return c, err
}

// report prints the next writes as they happen, until it has seen that many.
func (c *changes) report(ctx context.Context, edge time.Time, writes int) error {
	fmt.Println()
	if err := controlplane.SleepUntil(ctx, edge.Add(50*time.Millisecond)); err != nil {
		return err
	}
	return controlplane.Until(ctx, func() error {
		requests, err := c.audit.Read()
		for _, r := range requests {
			o := object{r.Object.Resource, r.Object.Name}
			before, followed := c.values[o]
			if scaled := r.User.Username == c.operator || r.Object.Subresource == "scale"; !followed || !scaled || !r.Wrote() || r.Finished.Before(edge) {
				continue
			}
			label, after, err := c.read(ctx, o)
			if err != nil {
				return err
			}
			if after == before { // the operator gave up a field that it had written
				continue
			}
			c.values[o] = after
			writes--
			fmt.Printf("    %s  %s %2s -> %-2s  %4d ms late\n", r.Finished.UTC().Format("15:04:05.000"), label, before, after, r.Finished.Sub(edge).Milliseconds())
		}
		if writes > 0 {
			return errors.Join(err, fmt.Errorf("%d writes have not happened", writes))
		}
		return nil
	})
}

func (c *changes) read(ctx context.Context, o object) (label, value string, err error) {
	const format = "%-16s %-11s"
	if o.resource == autoscalers {
		hpa, err := c.Clientset.AutoscalingV2().HorizontalPodAutoscalers("default").Get(ctx, o.name, metav1.GetOptions{})
		if err != nil {
			return "", "", err
		}
		return fmt.Sprintf(format, "HPA/"+o.name, "minReplicas"), fmt.Sprint(*hpa.Spec.MinReplicas), nil
	}
	deployment, err := c.Clientset.AppsV1().Deployments("default").Get(ctx, o.name, metav1.GetOptions{})
	if err != nil {
		return "", "", err
	}
	return fmt.Sprintf(format, "Deployment/"+o.name, "replicas"), fmt.Sprint(*deployment.Spec.Replicas), nil
}
