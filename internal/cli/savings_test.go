package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"tidetable.dev/tidetable/test/framework"
)

// A pod of model runs with 1 + 0.25 + 0.1 cores and 4 + 0.5 + 0.25 GiB, but its migration needs 2 + 0.1 cores beside the
// first sidecar. With its overhead it requests 2.2 cores, 4.75 GiB and, by a limit alone, one GPU. Its min of 4 is 0 for
// 8 hours and 6 for 1, which saves 30 pod-hours.
const requesting = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: model}
spec:
  replicas: 7
  template:
    spec:
      overhead: {cpu: 100m}
      initContainers:
      - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 256Mi}}}
      - {name: migrate, resources: {requests: {cpu: "2", memory: 1Gi}}}
      - {name: logs, restartPolicy: Always, resources: {limits: {cpu: 250m, memory: 512Mi}}}
      containers:
      - {name: app, resources: {requests: {cpu: "1", memory: 4Gi}, limits: {cpu: "8", nvidia.com/gpu: 1}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: model},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: model}, minReplicas: 4, maxReplicas: 9}}
---
{apiVersion: tidetable.dev/v1alpha1, kind: Schedule, metadata: {name: model}, spec: {target: {kind: Deployment, name: model}, rules: [
  {name: night, when: {during: "00:00-08:00"}, set: {replicas: 0}}, {name: noon, when: {during: "12:00-13:00"}, set: {min: 6}}]}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {replicas: 1, template: {spec: {
  resources: {limits: {cpu: "1", memory: 8Gi}}, containers: [{name: app, resources: {requests: {memory: 2Gi}}}]}}}}
---
{apiVersion: tidetable.dev/v1alpha1, kind: Schedule, metadata: {name: web}, spec: {target: {kind: Rollout, name: web}, default: {add: 1}}}
---
{apiVersion: tidetable.dev/v1alpha1, kind: Schedule, metadata: {name: absent}, spec: {target: {kind: Deployment, name: absent}, default: {replicas: 0}}}
`

func planRequesting(flags string) result {
	return tidetable(requesting, strings.Fields("plan -f - --until 1d "+flags)...)
}

func TestSavingsEqualASumByHand(t *testing.T) {
	var plan struct {
		Targets []struct{ Savings json.RawMessage }
		Savings json.RawMessage
	}
	framework.Check(t, json.Unmarshal([]byte(planRequesting("-o json --price cpu=0.5,memory=0.1,gpu=2").stdout), &plan))
	for i, want := range []string{
		`null`,
		`{"cpuHours":66,"memoryGiBHours":142.5,"gpuHours":30,"money":107.25}`,
		`{"cpuHours":-24,"memoryGiBHours":-48,"gpuHours":0,"money":-16.8}`,
	} {
		framework.Equal(t, "the savings of a target", string(plan.Targets[i].Savings), want)
	}
	framework.Equal(t, "the total", string(plan.Savings), `{"cpuHours":42,"memoryGiBHours":94.5,"gpuHours":30,"money":90.45}`)
	framework.Contains(t, planRequesting("--price gpu=2").stdout, "frees 66 core-hours, 142 GiB-hours, 30 GPU-hours, worth 62.69", "adds 24 core-hours, 48 GiB-hours, worth 0.96",
		"only when nodes go", "cpu=0.031611,memory=0.004237,gpu=2")
	for _, bad := range []string{"disk=1", "cpu=-1", "cpu=NaN", "cpu=0,03", "cpu"} {
		framework.Contains(t, planRequesting("--price "+bad).stderr, "--price", "write for example cpu=0.03")
	}
}
