package main

import (
	"context"
	"fmt"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/catalogue"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// database is the kind of the catalogue that is measured. It has a large schema and no /scale to sleep by, and its expressions run at every write.
var database, _ = lo.Find(catalogue.Entries(), func(e catalogue.Entry) bool { return e.Name == "clusters.postgresql.cnpg.io" })

func (f *fleet) createDatabases(ctx context.Context) error {
	crd, err := database.CRDFile(controlplane.Root, f.Dir)
	if err == nil {
		err = f.InstallCRDFiles(ctx, crd)
	}
	if err != nil {
		return err
	}
	return inParallel(ctx, f.targets, func(ctx context.Context, i int) error {
		o := database.Rows[0].Manifest(f.meta(i).Name)
		o.SetNamespace(f.meta(i).Namespace)
		return f.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("helm"))
	})
}

// patchDatabases is a pass of the floor. It writes the annotation by which they sleep, with a value that leaves them awake.
func (f *fleet) patchDatabases(ctx context.Context, pass int) error {
	kind, patch := database.Kind, fmt.Appendf(nil, `{"metadata":{"annotations":{"cnpg.io/hibernation":"off-%d"}}}`, pass)
	return inParallel(ctx, f.targets, func(ctx context.Context, i int) error {
		return f.account.Clientset.RESTClient().Patch(types.MergePatchType).AbsPath("/apis", kind.Group, kind.Version).
			Namespace(f.meta(i).Namespace).Resource(kind.Resource).Name(f.meta(i).Name).Param("fieldManager", v1alpha1.FieldManager).Body(patch).Do(ctx).Error()
	})
}

func (l layout) databaseSchedule(i int, measured *v1alpha1.Window) *build.ScheduleBuilder {
	zone, meta := zones[i%len(zones)], l.meta(i)
	return build.Schedule(meta.Name).Namespace(meta.Namespace).Target(database.Kind.Kind, meta.Name).OfAPIVersion(database.Kind.GroupVersion().String()).
		TimeZone(zone.String()).Rule("everyday", everyday(i, zone), build.Replicas(0)).Rule("measured", measured, build.Replicas(0))
}
