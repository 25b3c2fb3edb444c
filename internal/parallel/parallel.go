// Package parallel spreads the work of one command over the cores.
package parallel

import (
	"context"
	"runtime"

	"k8s.io/client-go/util/workqueue"
)

// For calls do for 0 to n-1 on every core, and waits.
func For(n int, do func(i int)) {
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), n, do)
}
