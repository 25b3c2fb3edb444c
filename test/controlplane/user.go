package controlplane

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Scheme knows the built-in kinds, CRDs and Tidetable's kinds.
var Scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(scheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(s))
	return s
}()

// User is one identity's ways to reach the API server. None has a cache or a rate limit.
type User struct {
	// Name is the user's name in RBAC and in the audit log.
	Name       string
	Config     *rest.Config
	Client     client.WithWatch
	Clientset  *kubernetes.Clientset
	Kubeconfig string // the file's path

	binaries string
}

// NewUser returns a user who may do nothing until a role is bound to it or to one of its groups.
func (c *ControlPlane) NewUser(name string, groups ...string) (*User, error) {
	certPEM, keyPEM, err := c.authority.issue(name, groups)
	if err != nil {
		return nil, err
	}
	return c.user(name, &clientcmdapi.AuthInfo{ClientCertificateData: certPEM, ClientKeyData: keyPEM})
}

// ServiceAccount returns the user of an existing service account.
func (c *ControlPlane) ServiceAccount(ctx context.Context, namespace, name string) (*User, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 3600))}}
	token, err := c.Clientset.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, name, request, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	return c.user("system:serviceaccount:"+namespace+":"+name, &clientcmdapi.AuthInfo{Token: token.Status.Token})
}

func (c *ControlPlane) user(name string, credentials *clientcmdapi.AuthInfo) (u *User, err error) {
	const entry = "loopback"
	file := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{entry: {Server: "https://" + c.address, CertificateAuthorityData: c.authority.pem}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{entry: credentials},
		Contexts:       map[string]*clientcmdapi.Context{entry: {Cluster: entry, AuthInfo: entry}},
		CurrentContext: entry,
	}
	u = &User{Name: name, Kubeconfig: filepath.Join(c.Dir, "kubeconfig-"+rand.Text()[:8]), binaries: c.binaries}
	if err := clientcmd.WriteToFile(file, u.Kubeconfig); err != nil {
		return nil, err
	}
	if u.Config, err = clientcmd.NewDefaultClientConfig(file, nil).ClientConfig(); err != nil {
		return nil, err
	}
	u.Config.QPS = -1
	if u.Clientset, err = kubernetes.NewForConfig(u.Config); err != nil {
		return nil, err
	}
	u.Client, err = client.NewWithWatch(u.Config, client.Options{Scheme: Scheme})
	return u, err
}

// Command prepares any program, such as tidetable or helm, with KUBECONFIG set to this user's.
func (u *User) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+u.Kubeconfig, "KUBECACHEDIR="+filepath.Join(filepath.Dir(u.Kubeconfig), "kubecache"))
	return cmd
}

// Kubectl runs kubectl and returns its stdout. The error includes its stderr.
func (u *User) Kubectl(ctx context.Context, args ...string) (string, error) {
	return Output(u.Command(ctx, filepath.Join(u.binaries, "kubectl"), args...))
}

// KubectlWithInput runs kubectl on some input, and returns all that it printed, the API server's warnings too.
func (u *User) KubectlWithInput(ctx context.Context, input string, args ...string) (string, error) {
	cmd := u.Command(ctx, filepath.Join(u.binaries, "kubectl"), args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return string(output), err
}
