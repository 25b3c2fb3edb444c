// Package savings counts what pods request, and what that costs.
package savings

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Resources are cores, GiB and GPUs; or those times hours; or the price of an hour of each.
type Resources struct{ CPU, Memory, GPU float64 }

// Plus adds each resource.
func (r Resources) Plus(o Resources) Resources {
	return Resources{r.CPU + o.CPU, r.Memory + o.Memory, r.GPU + o.GPU}
}

// Times multiplies each resource.
func (r Resources) Times(n float64) Resources {
	return Resources{r.CPU * n, r.Memory * n, r.GPU * n}
}

// Requests returns what the scheduler reserves for one pod of a template. It changes the spec.
func Requests(spec *corev1.PodSpec) Resources {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			defaultRequests(&containers[i].Resources, nil)
		}
	}
	pod := &corev1.Pod{Spec: *spec}
	if spec.Resources != nil {
		defaultRequests(spec.Resources, resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}))
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	r := Resources{CPU: float64(requests.Cpu().MilliValue()) / 1000, Memory: float64(requests.Memory().Value()) / (1 << 30)}
	for name, quantity := range requests {
		if strings.HasSuffix(string(name), "/gpu") || name == "gpu.intel.com/i915" || name == "gpu.intel.com/xe" {
			r.GPU += float64(quantity.Value())
		}
	}
	return r
}

// defaultRequests makes a limit the request where there is no other, as the API server does for a pod but not for a template.
func defaultRequests(r *corev1.ResourceRequirements, inContainers corev1.ResourceList) {
	for name, limit := range r.Limits {
		_, given := r.Requests[name]
		if _, summed := inContainers[name]; given || summed {
			continue
		}
		if r.Requests == nil {
			r.Requests = corev1.ResourceList{}
		}
		r.Requests[name] = limit
	}
}
