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

	"tidetable.dev/tidetable/test/framework"
)

// contexts writes one kubeconfig with a context for each cluster.
func contexts(t *testing.T, clusters map[string]cluster) string {
	config := clientcmdapi.NewConfig()
	for name, c := range clusters {
		config.Clusters[name] = &clientcmdapi.Cluster{Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{ClientCertificateData: c.Config.CertData, ClientKeyData: c.Config.KeyData}
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	return framework.TempFile(t, string(framework.Must(clientcmd.Write(*config))(t)))
}

// Karmada's API server is a stock one with the token controller, so a second control plane stands for it.
func TestOperatorOnOneClusterWorksOnAnother(t *testing.T) {
	t.Parallel()
	controllerManager := framework.Program(t, "kube-controller-manager")
	host, karmada, values := newCluster(t), newCluster(t), onLoopback()
	framework.Must(karmada.Run(controllerManager, "--kubeconfig="+karmada.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=serviceaccount-token", "--service-account-private-key-file="+filepath.Join(karmada.CertDir, "tls.key")))(t)
	karmada.install(chart, values+"install: api")
	runScript(t, contexts(t, map[string]cluster{"host": host, "karmada": karmada}), strings.Replace(
		documented(t, "docs/install.md", "secret generic"), "https://karmada-apiserver.karmada-system.svc.cluster.local:5443", karmada.Config.Host, 1))
	host.install(chart, values+"install: operator\nkubeconfig: {secretName: tidetable-kubeconfig}")
	if strays := host.Kubectl("get", "crds,validatingwebhookconfigurations", "-o=name") + karmada.Kubectl("get", "deployments", "-A", "-o=name"); strays != "" {
		t.Errorf("on the wrong side: %s", strays)
	}

	pod := host.installedOperator(namespace).Spec.Template.Spec
	secret, container := pod.Volumes[0].Secret, pod.Containers[0]
	mounted := path.Join(container.VolumeMounts[0].MountPath, secret.Items[0].Path)
	if !slices.Contains(container.Args, "--kubeconfig="+mounted) {
		t.Errorf("the arguments %q do not read the Secret %v", container.Args, secret)
	}

	kubeconfig := framework.Read[corev1.Secret](host.In(namespace), "Secret/"+secret.SecretName)
	karmada.Kubectl("wait", "crd", "--all", "--for=condition=Established")
	content := string(kubeconfig.Data[secret.Items[0].Key])
	if !strings.Contains(content, karmada.Config.Host) {
		t.Fatal("the kubeconfig is not for the loopback API server")
	}
	host.runPod(framework.TempFile(t, content))
	karmada.putToSleep("shop")
	karmada.awaitRefusal()

	framework.Must(host.uninstall(host.helmUninstall(), framework.TempFile(t, content)))(t)
	karmada.AwaitReplicas("shop", 3)
}
