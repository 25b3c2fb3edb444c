package manifest

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// These are the ways round whatever is not built here.
const (
	pipeKustomize = "pipe the output of `kubectl kustomize` to -f -"
	pipeWithHelm  = "charts are never rendered; pipe the output of `kubectl kustomize --enable-helm` to -f -"
	pipeWithExec  = "plugins are never run; pipe the output of `kustomize build --enable-alpha-plugins` to -f -"
)

// remote matches, in lower case, what kustomize would download or clone.
var remote = regexp.MustCompile(`^(git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@(?s:.*)[/:]|github\.com[/:])`)

// errReported stands for a problem that another file's finding describes.
var errReported = errors.New("reported elsewhere")

// check follows all that a kustomization uses, and so decides whether it may be built.
// Kustomize has no switch for the network or for git, so it must never be shown a remote path.
func (l *loader) check(k *kustomization) {
	if k.state != unchecked {
		return
	}
	k.state = checking
	if len(k.spec.HelmCharts)+len(k.spec.HelmChartInflationGenerator) > 0 {
		k.problems.Refuse(field.NewPath("helmCharts"), pipeWithHelm)
	}
	result := valid
	for _, r := range referencesOf(&k.spec) {
		if err := l.follow(k, k.folder, r); errors.Is(err, errReported) {
			result = invalid
		} else if err != nil {
			k.problems.Refuse(r.field, "%s", oneLine(err))
		}
	}
	if k.state = result; k.problems.Refused() {
		k.state = invalid
	}
	l.findings = append(l.findings, k.source.Findings(k.problems)...)
}

// follow checks one reference of k, whose path starts from a folder, and marks what it names as used.
func (l *loader) follow(k *kustomization, from place, r reference) error {
	if remote.MatchString(strings.ToLower(r.path)) {
		return fmt.Errorf("%.200q is remote, and nothing is ever fetched; %s", r.path, pipeKustomize)
	}
	if r.role == asDataOrText || r.role == asPluginOrText {
		// Kustomize takes for a path whatever it cannot parse.
		switch objects, err := parseAsKustomize([]byte(r.path)); {
		case r.role == asPluginOrText && err == nil:
			return l.followPlugins(k, objects)
		case r.role == asPluginOrText:
			r.role = asPlugin
		case err == nil:
			return nil
		}
	}
	at := from.join(r.path).resolved()
	info, err := os.Stat(at.path)
	switch {
	case err != nil:
		return fmt.Errorf("%.200q: %w; write a path from the kustomization's folder", at.name, errors.Unwrap(err))
	case info.IsDir() && (r.role == asResource || r.role == asPlugin):
		return l.followFolder(k, at, r)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%.200q is not a file; name one", at.name)
	case info.Size() > MaxFileSize:
		return fmt.Errorf("%.200q is %w", at.name, errOversized)
	}
	l.used[at.path] = true
	switch r.role {
	case asResource:
		return l.readResource(at)
	case asPlugin:
		text, readErr := at.read(nil)
		configs, err := parseAsKustomize(text)
		return errors.Join(readErr, err, l.followPlugins(k, configs))
	}
	return nil
}

// readResource parses a file, so that bad YAML is reported at its line, and a built object finds its own.
func (l *loader) readResource(at place) error {
	f := l.files[at.path]
	if f == nil {
		f = &file{place: at}
		if err := readFiles([]*file{f}, nil); err != nil {
			return err
		}
		l.files[at.path] = f
	}
	if !Refused(f.findings) {
		return nil
	}
	if !f.reported {
		f.reported, l.findings = true, append(l.findings, f.findings...)
	}
	return errReported
}

func (l *loader) followFolder(k *kustomization, folder place, r reference) error {
	base := l.kustomizationIn(folder)
	if base == nil {
		return fmt.Errorf("%.200q has no kustomization.yaml; add one, or list its files", folder.name)
	}
	l.used[base.file.path] = true
	if base.state == checking {
		return fmt.Errorf("%.200q uses this kustomization in turn, which is a cycle; remove one of the entries", folder.name)
	}
	if l.check(base); base.state == invalid {
		return errReported
	}
	if r.role != asPlugin {
		return nil
	}
	// A patch could give a plugin a remote path, which would only show once it is built.
	if !reflect.DeepEqual(base.spec, types.Kustomization{TypeMeta: base.spec.TypeMeta, MetaData: base.spec.MetaData, Resources: base.spec.Resources}) {
		return fmt.Errorf("%s configures plugins, and does more than list them under resources; %s", base.file.name, pipeKustomize)
	}
	for _, path := range base.spec.Resources {
		if err := l.follow(k, base.folder, reference{r.field, path, asPlugin}); err != nil {
			return err
		}
	}
	return nil
}

func parseAsKustomize(text []byte) (objects []*resource.Resource, err error) {
	defer recoverAsError(&err)
	return provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
}

// followPlugins checks the generators or transformers that k uses.
func (l *loader) followPlugins(k *kustomization, configs []*resource.Resource) error {
	for _, config := range configs {
		switch {
		case config.GetApiVersion() != konfig.BuiltinPluginApiVersion:
			return fmt.Errorf("%.64q is not built in, and %s", config.GetKind(), pipeWithExec)
		case config.GetKind() == "HelmChartInflationGenerator":
			return errors.New(pipeWithHelm)
		}
		var plugin builtinPlugin
		text, err := config.AsYAML()
		if err := errors.Join(err, yaml.Unmarshal(text, &plugin)); err != nil {
			return err
		}
		for _, inner := range plugin.references() {
			if err := l.follow(k, k.folder, inner); err != nil {
				return err
			}
		}
	}
	return nil
}
