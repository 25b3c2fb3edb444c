package install

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
)

// contexts writes one kubeconfig with a context for each cluster.
func contexts(t *testing.T, clusters map[string]*controlplane.ControlPlane) string {
	config := clientcmdapi.NewConfig()
	for name, c := range clusters {
		config.Clusters[name] = &clientcmdapi.Cluster{Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{ClientCertificateData: c.Config.CertData, ClientKeyData: c.Config.KeyData}
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	text, err := clientcmd.Write(*config)
	must(t, err)
	return file(t, string(text))
}

// Karmada's API server is a stock one with the token controller, so a second control plane stands for it.
func TestOperatorOnOneClusterWorksOnAnother(t *testing.T) {
	t.Parallel()
	controllerManager := tool(t, "kube-controller-manager")
	host, karmada, values := newCluster(t), newCluster(t), onLoopback()
	_, err := karmada.Run(controllerManager, "--kubeconfig="+karmada.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=serviceaccount-token", "--service-account-private-key-file="+filepath.Join(karmada.CertDir, "tls.key"))
	must(t, err)
	install(t, karmada, chart, values+"install: api")
	shell(t, contexts(t, map[string]*controlplane.ControlPlane{"host": host, "karmada": karmada}), strings.Replace(
		documented(t, "docs/install.md", "secret generic"), "https://karmada-apiserver.karmada-system.svc.cluster.local:5443", karmada.Config.Host, 1))
	install(t, host, chart, values+"install: operator\nkubeconfig: {secretName: tidetable-kubeconfig}")
	if strays := kubectl(t, host, "get", "crds,validatingwebhookconfigurations", "-o=name") + kubectl(t, karmada, "get", "deployments", "-A", "-o=name"); strays != "" {
		t.Errorf("on the wrong side: %s", strays)
	}

	pod := installedOperator(t, host, namespace).Spec.Template.Spec
	secret, container := pod.Volumes[0].Secret, pod.Containers[0]
	mounted := path.Join(container.VolumeMounts[0].MountPath, secret.Items[0].Path)
	if !slices.Contains(container.Args, "--kubeconfig="+mounted) {
		t.Errorf("the arguments %q do not read the Secret %v", container.Args, secret)
	}

	var kubeconfig corev1.Secret
	must(t, host.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: secret.SecretName}, &kubeconfig))
	kubectl(t, karmada, "wait", "crd", "--all", "--for=condition=Established")
	content := string(kubeconfig.Data[secret.Items[0].Key])
	if !strings.Contains(content, karmada.Config.Host) {
		t.Fatal("the kubeconfig is not for the loopback API server")
	}
	runPod(t, host, file(t, content))
	putToSleep(t, karmada, "shop")
	awaitRefusal(t, karmada)

	if out, err := uninstall(t, host, helmUninstall(t, host), file(t, content)); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	awaitReplicas(t, karmada, "shop", 3)
}
