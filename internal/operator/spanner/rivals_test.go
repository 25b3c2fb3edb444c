package spanner

import (
	"testing"

	"google.golang.org/grpc/codes"

	"tidetable.dev/tidetable/test/fakespanner"
)

func TestTheOlderOfTwoActsEvenThroughAnOutage(t *testing.T) {
	w := newWorld(t, fakespanner.Instance{Size: 4000})
	younger := w.newKey()
	w.options.Grants = append(w.options.Grants, Grant{Namespace: younger.Namespace, Instance: "*"})
	w.restart()
	w.apply(w.orders, floor4k)
	w.apply(younger, "processingUnits: {min: 9000, max: 9000}")

	w.pass(younger) // before the older has had a pass
	w.want(younger, false, reasonDuplicate, w.orders.String())
	w.pass(w.orders)
	w.want(w.orders, true, "Steady")

	w.google.Intercept("GetInstance", fakespanner.Failing(codes.Unavailable))
	w.pass(w.orders)
	w.google.Intercept("GetInstance", nil)
	w.pass(younger)
	w.want(younger, false, reasonDuplicate)
	w.wantSizes()

	w.check(w.cluster.Client.Delete(t.Context(), w.get(w.orders)))
	w.pass(younger)
	w.wantSizes(9000)
}

func TestAnOlderObjectThatCannotActBlocksNobody(t *testing.T) {
	for name, c := range map[string]struct {
		spec, reason string
		access       fakespanner.Access
	}{
		"not granted":      {spec: "", reason: reasonNotGranted},
		"no Secret":        {spec: ", credentials: {secretRef: {name: absent, key: key.json}}", reason: reasonSecretMissing},
		"invalid":          {spec: withKey + ", scaleDown: {interval: soon}", reason: reasonInvalid, access: fakespanner.Write},
		"a stranger's key": {spec: withKey, reason: reasonPermissionDenied, access: fakespanner.None},
		"a viewer's key":   {spec: withKey, reason: reasonPermissionDenied, access: fakespanner.Read},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := newSecureWorld(t, fakespanner.Instance{Size: 1000, Access: func(token string) fakespanner.Access {
				if token == ownToken {
					return fakespanner.Write
				}
				return c.access
			}})
			older, owner := w.orders, w.newKey()
			w.reconciler.grants = []Grant{{Namespace: owner.Namespace, Instance: "my-project/orders"}}
			w.allowSecrets()
			w.storeKey(keyFile(t, nil))
			w.apply(older, "processingUnits: {min: 1000, max: 1000}"+c.spec) // content as it is, so it would never try an update
			w.apply(owner, floor4k)
			w.pass(older)
			w.want(older, false, c.reason)
			w.pass(owner)
			w.wantSizes(4000)
		})
	}
}
