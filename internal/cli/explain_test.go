package cli

import "testing"

func TestExplain(t *testing.T) {
	manifests := web + objectYAML("autoscaling/v2", "HorizontalPodAutoscaler", "name: scaler", "scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 40") +
		webSchedule(`lead: 10m, linger: 5m, default: {min: 1}, rules: [
  {name: office, when: {during: "Mon-Fri 09:00-17:00"}, set: {min: 10}},
  {name: lunch, when: {during: "12:00-13:00"}, set: {min: 5}},
  {name: quiet, when: {during: "14:00-15:00"}, set: {min: 3}, priority: 7}]`) +
		tidetableYAML("Schedule", "name: old", "target: {kind: Deployment, name: web}, suspend: true, default: {min: 30}")
	for at, want := range map[string][]string{
		"08:55": {"Values: min=10 max=40", "without that it would have min=1 max=40", "min=10 from Mon 01 Feb 09:00 wins early, by lead", "min=1 open held back"},
		"12:30": {"Because: Schedule/web/office", "min=5 until Mon 01 Feb 13:00 loses: the safest wins", "lead 10m, linger 5m; no effect now", "Mon 01 Feb 14:05 95m min=3 max=40 Schedule/web/quiet"},
		"14:30": {"Schedule/web/quiet 7 min=3 until Mon 01 Feb 15:00 wins", "min=10 until Mon 01 Feb 17:00 loses to a higher rank"},
		"17:02": {"still wins, by linger", "Schedule/old is suspended", "Original: min=2 max=40"},
	} {
		for _, name := range []string{"deploy/web", "Deployment/web", "deployments.apps/web", "deployment.v1.apps/web", "hpa/scaler"} {
			got := succeed(t, manifests, "explain", "-f", "-", name, "--at", "2027-02-01T"+at).stdout
			contains(t, got, append(want, "HorizontalPodAutoscaler/scaler (scales Deployment/web) in default")...)
		}
	}
}

func TestExplainQuietTargets(t *testing.T) {
	contains(t, succeed(t, web, "explain", "-f", "-", "deploy/web").stdout, "replicas=2", "no Schedule or Override selects it")
	contains(t, succeed(t, web+webSchedule("default: {min: 1}"), "explain", "-f", "-", "deploy/web").stdout, "Because: original", "is met already", "No change before")
}
