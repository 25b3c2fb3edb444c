//go:build e2e

// Package e2e_test proves each target against the real controller that reads it.
package e2e_test

import "tidetable.dev/tidetable/test/framework/build"

// schedule is for the Deployment of the same name.
func schedule(name string) *build.ScheduleBuilder {
	return build.Schedule(name).Target("Deployment", name)
}
