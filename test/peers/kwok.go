package peers

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/test/controlplane"
)

// KWOKAPIServerArgs are flags that KWOK needs on etcd 3.4. Without them the API server takes KWOK's watches for streamed
// lists, which that etcd cannot serve, and KWOK sees a new pod only when it lists again.
var KWOKAPIServerArgs = []string{"--feature-gates=WatchList=false"}

// Kubelets is a running KWOK, which stands in for the kubelet of every Node.
type Kubelets struct {
	cluster *controlplane.ControlPlane
	// podReady is KWOK's own Stage that makes a pod ready at once.
	podReady *unstructured.Unstructured
}

// StartKWOK runs KWOK, which listens on no port. Nodes become ready and deleted pods go at once, but a pod starts only after SetStartUp.
func StartKWOK(ctx context.Context, c *controlplane.ControlPlane) (*Kubelets, error) {
	b, err := KWOK.Build(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.InstallCRDFiles(ctx, filepath.Join(b.Source, "kustomize", "crd", "bases", "kwok.x-k8s.io_stages.yaml")); err != nil {
		return nil, err
	}
	var nodeReady, podReady, podDeleted unstructured.Unstructured
	read := func(path string, stage *unstructured.Unstructured) error {
		text, err := os.ReadFile(filepath.Join(b.Source, "kustomize", "stage", path))
		if err != nil {
			return err
		}
		return yaml.Unmarshal(text, stage)
	}
	err = errors.Join(read("node/fast/node-initialize.yaml", &nodeReady), read("pod/fast/pod-ready.yaml", &podReady), read("pod/fast/pod-delete.yaml", &podDeleted))
	if err != nil {
		return nil, err
	}
	if err := c.ApplyObjects(ctx, &nodeReady, &podDeleted); err != nil {
		return nil, err
	}
	cmd := c.Command(context.WithoutCancel(ctx), b.program("kwok"), "--kubeconfig="+c.Kubeconfig, "--manage-all-nodes", "--enable-crds=Stage",
		"--node-lease-duration-seconds=40", "--cidr=10.1.0.0/16")
	cmd.Env = append(cmd.Env, "KWOK_WORKDIR="+c.Dir) // or it would read the user's own configuration
	_, err = c.RunCommand(cmd)
	return &Kubelets{cluster: c, podReady: &podReady}, err
}

// SetStartUp makes each new pod labelled app=APP ready a random time, between two bounds, after it has been given a node.
func (k *Kubelets) SetStartUp(ctx context.Context, app string, least, most time.Duration) error {
	stage := k.podReady.DeepCopy()
	stage.SetName(app)
	err := errors.Join(
		unstructured.SetNestedField(stage.Object, app, "spec", "selector", "matchLabels", "app"),
		unstructured.SetNestedField(stage.Object, least.Milliseconds(), "spec", "delay", "durationMilliseconds"),
		unstructured.SetNestedField(stage.Object, most.Milliseconds(), "spec", "delay", "jitterDurationMilliseconds"),
	)
	if err != nil {
		return err
	}
	return k.cluster.ApplyObjects(ctx, stage)
}
