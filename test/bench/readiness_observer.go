package main

import (
	"context"
	"errors"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// raise is when a Deployment's count went up, and when all its pods were ready: zero if the count fell first.
type raise struct{ written, ready time.Time }

// observer times what its own watches show, so that no figure rests on what a contender reports.
type observer struct {
	sync.Mutex
	raises map[types.NamespacedName][]raise
	// pods holds when each was created, by namespace.
	pods map[string][]time.Time
	// nodesAdded and nodesRemoved are by NodePool.
	nodesAdded, nodesRemoved map[string][]time.Time
}

// observe watches until the context ends.
func observe(ctx context.Context, clientset kubernetes.Interface, resting int) (*observer, error) {
	o := &observer{
		raises: map[types.NamespacedName][]raise{}, pods: map[string][]time.Time{},
		nodesAdded: map[string][]time.Time{}, nodesRemoved: map[string][]time.Time{},
	}
	factory := informers.NewSharedInformerFactory(clientset, 0)
	_, deploymentsErr := factory.Apps().V1().Deployments().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		UpdateFunc: func(before, after any) {
			o.noteChange(before.(*appsv1.Deployment), after.(*appsv1.Deployment), int32(resting))
		},
	})
	_, podsErr := factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(pod any) { o.note(o.pods, pod.(*corev1.Pod).Namespace) },
	})
	_, nodesErr := factory.Core().V1().Nodes().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(node any) { o.note(o.nodesAdded, node.(*corev1.Node).Labels[nodePoolLabel]) },
		DeleteFunc: func(deleted any) {
			if node, ok := deleted.(*corev1.Node); ok {
				o.note(o.nodesRemoved, node.Labels[nodePoolLabel])
			}
		},
	})
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return o, errors.Join(deploymentsErr, podsErr, nodesErr)
}

func (o *observer) note(times map[string][]time.Time, key string) {
	o.Lock()
	defer o.Unlock()
	times[key] = append(times[key], time.Now())
}

func (o *observer) noteChange(before, after *appsv1.Deployment, resting int32) {
	if *after.Spec.Replicas == resting {
		return
	}
	o.Lock()
	defer o.Unlock()
	key := types.NamespacedName{Namespace: after.Namespace, Name: after.Name}
	if *before.Spec.Replicas == resting {
		o.raises[key] = append(o.raises[key], raise{written: time.Now()})
	}
	if last := &o.raises[key][len(o.raises[key])-1]; last.ready.IsZero() && after.Status.ReadyReplicas >= raisedReplicas {
		last.ready = time.Now()
	}
}
