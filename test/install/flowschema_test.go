package install

import (
	"fmt"
	"testing"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/client-go/rest"

	"tidetable.dev/tidetable/test/framework"
)

func TestTheFlowSchemaClassifiesTheOperatorsRequests(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.installOnLoopback("flowSchema: {enabled: true}")
	operator := framework.Must(c.ServiceAccount(t.Context(), namespace, "tidetable"))(t)
	client := framework.Must(rest.HTTPClientFor(operator.Config))(t)
	for path, level := range map[string]string{
		"/apis/coordination.k8s.io/v1/namespaces/" + namespace + "/leases/tidetable": "leader-election",
		"/apis/apps/v1/namespaces/default/deployments/web/scale":                     "tidetable",
		"/apis/tidetable.dev/v1alpha1/clusterschedules":                              "tidetable",
	} {
		want := c.Kubectl("get", "prioritylevelconfiguration", level, "--output=jsonpath={.metadata.uid}")
		c.Eventually(func() error {
			response, err := client.Get(operator.Config.Host + path)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if got := response.Header.Get(flowcontrolv1.ResponseHeaderMatchedPriorityLevelConfigurationUID); got != want {
				return fmt.Errorf("%s is not in the priority level %s", path, level)
			}
			return nil
		})
	}
}
