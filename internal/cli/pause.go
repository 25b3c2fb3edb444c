package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/window"
	"tidetable.dev/tidetable/internal/kube"
)

// pauseName is that of the one pause that the command keeps in a scope, so that running it again moves the end.
const pauseName = "pause"

// pauseScope is the namespace that pause and resume work on, or the cluster.
type pauseScope struct {
	*app
	all       bool
	namespace string
	client    *kube.Client
}

func (s *pauseScope) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&s.all, "all-namespaces", "A", false, "The whole cluster, NodePools included")
}

func (s *pauseScope) connectToScope() (err error) {
	if s.all && s.namespaceFlag() != "" {
		return invalidf("-A is the whole cluster, and -n one namespace; give only one of them")
	}
	if s.client, err = s.connect(); err == nil && !s.all {
		s.namespace, err = s.clusterNamespace()
	}
	return err
}

func (s *pauseScope) String() string {
	if s.all {
		return "The cluster"
	}
	return "Namespace " + s.namespace
}

// newPause returns a Pause or a ClusterPause.
func (s *pauseScope) newPause(name string, spec v1alpha1.PauseSpec) client.Object {
	pause := &v1alpha1.Pause{TypeMeta: typeMeta(v1alpha1.KindPause), ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name}, Spec: spec}
	if s.all {
		pause.Kind = v1alpha1.KindClusterPause
		return (*v1alpha1.ClusterPause)(pause)
	}
	return pause
}

func newPauseCommand(app *app) *cobra.Command {
	s := &pauseScope{app: app}
	var length string
	var spec v1alpha1.PauseSpec
	cmd := &cobra.Command{
		Use:   "pause",
		Short: "Keep every target as it is, in a namespace or in the whole cluster",
		Long: `Keep every target as it is, through edges and restarts, until the pause lapses or is resumed. No original is given back or lost.
Overrides wait too, and what you scale by hand stays. NodePool budgets that were written ahead go on. Running it again moves the end.`,
		Example: `  tidetable pause -A --for 2h --reason "payments outage"
  tidetable pause -n team-a`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("for") {
				d, err := window.ParseDuration(length)
				if err != nil || d.Nominal() <= 0 {
					return invalidf("--for: %q is no length of time; write for example 30m, 2h or 1d", length)
				}
				spec.Until = new(metav1.NewTime(app.now().Add(d.Nominal())))
			}
			if err := s.connectToScope(); err != nil {
				return err
			}
			return explainAPIError(s.pause(cmd.Context(), spec))
		},
	}
	s.addFlags(cmd)
	cmd.Flags().StringVar(&length, "for", "", "How long, such as 2h; until resume if absent")
	cmd.Flags().StringVar(&spec.Reason, "reason", "", "Why, for whoever finds the pause")
	return cmd
}

func (s *pauseScope) pause(ctx context.Context, spec v1alpha1.PauseSpec) error {
	pause := s.newPause(pauseName, spec)
	// One that has lapsed goes first, since a pause begins with its creation.
	if old := s.newPause(pauseName, v1alpha1.PauseSpec{}); s.client.Get(ctx, client.ObjectKeyFromObject(old), old) == nil && !source.CompilePause(old).LastsAt(s.now()) {
		if err := s.client.Delete(ctx, old, client.Preconditions{ResourceVersion: new(old.GetResourceVersion())}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	setAuthor(ctx, s.client, pause)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pause)
	if err != nil {
		return err
	}
	if err := s.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields}), client.ForceOwnership); err != nil {
		return err
	}
	resume := "-n " + s.namespace
	if s.all {
		resume = "-A"
	}
	s.logf("%s is paused (%s). To end that: tidetable resume %s", s, source.CompilePause(pause).Describe(time.UTC), resume)
	return nil
}

func newResumeCommand(app *app) *cobra.Command {
	s := &pauseScope{app: app}
	cmd := &cobra.Command{
		Use:   "resume",
		Short: "End a pause",
		Long: `End the pause of a namespace or, with -A, of the cluster. Each target then gets the values that it should have now.
A namespace that was paused by itself stays so when the cluster is resumed.`,
		Example: "  tidetable resume -A",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.connectToScope(); err != nil {
				return err
			}
			return explainAPIError(s.resume(cmd.Context()))
		},
	}
	s.addFlags(cmd)
	return cmd
}

func (s *pauseScope) resume(ctx context.Context) error {
	pauses, err := s.client.Pauses(ctx, s.namespace)
	if err != nil {
		return err
	}
	ended, covered := false, false
	for _, pause := range pauses {
		switch lasts := pause.LastsAt(s.now()); {
		case pause.Key.Namespace == s.namespace:
			if err := s.client.Delete(ctx, s.newPause(pause.Key.Name, v1alpha1.PauseSpec{})); client.IgnoreNotFound(err) != nil {
				return err
			}
			ended = ended || lasts
		case lasts && s.all:
			s.logf("Namespace %s stays paused (%s). To end that: tidetable resume -n %[1]s", pause.Key.Namespace, pause.Describe(time.UTC))
		case lasts:
			covered = true
			s.logf("The whole cluster is paused (%s). To end that: tidetable resume -A", pause.Describe(time.UTC))
		}
	}
	switch {
	case covered:
		return fmt.Errorf("namespace %s stays paused", s.namespace)
	case ended:
		s.logf("%s is resumed.", s)
	default:
		s.logf("%s was not paused.", s)
	}
	return nil
}

// setAuthor names the caller in an object that is to be created. Without an answer it goes unnamed, or the webhook names it.
func setAuthor(ctx context.Context, c *kube.Client, o client.Object) {
	if name, err := c.Username(ctx); err == nil {
		o.SetAnnotations(map[string]string{v1alpha1.AuthorAnnotation: name})
	}
}
