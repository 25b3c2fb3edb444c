package spanner

import (
	"testing"

	"google.golang.org/grpc/codes"

	"tidetable.dev/tidetable/test/fakespanner"
)

func TestTheOlderOfTwoActsEvenThroughAnOutage(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 4000})
	younger := e.newKey()
	e.options.Grants = append(e.options.Grants, Grant{Namespace: younger.Namespace, Instance: "*"})
	e.restart()
	e.Apply(floor4k())
	e.applyAs(younger, bounded(9000, 9000))

	e.reconcile(younger) // before the older is reconciled
	e.want(younger, false, reasonDuplicate, e.orders.String())
	e.reconcile(e.orders)
	e.want(e.orders, true, "Steady")

	e.google.Intercept("GetInstance", fakespanner.Failing(codes.Unavailable))
	e.reconcile(e.orders)
	e.google.Intercept("GetInstance", nil)
	e.reconcile(younger)
	e.want(younger, false, reasonDuplicate)
	e.wantSizes()

	e.Delete(ordersRef)
	e.reconcile(younger)
	e.wantSizes(9000)
}

func TestAnOlderObjectThatCannotActBlocksNobody(t *testing.T) {
	for name, c := range map[string]struct {
		older  autoscaler
		reason string
		access fakespanner.Access
	}{
		"not granted":      {older: floor4k(), reason: reasonNotGranted},
		"no Secret":        {older: floor4k().Key("absent", "key.json"), reason: reasonSecretMissing},
		"invalid":          {older: withKey(floor4k()).ScaleDown("soon", nil), reason: reasonInvalid, access: fakespanner.Write},
		"a stranger's key": {older: withKey(floor4k()), reason: reasonPermissionDenied, access: fakespanner.None},
		"a viewer's key":   {older: withKey(floor4k()), reason: reasonPermissionDenied, access: fakespanner.Read},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := newSecureEnv(t, fakespanner.Instance{Size: 1000, Access: func(token string) fakespanner.Access {
				if token == ownToken {
					return fakespanner.Write
				}
				return c.access
			}})
			older, owner := e.orders, e.newKey()
			e.reconciler.grants = []Grant{{Namespace: owner.Namespace, Instance: "my-project/orders"}}
			e.allowSecrets()
			e.storeKey(keyFile(t, nil))
			e.applyAs(older, c.older.Units(1000, 1000)) // content as it is, so it would never try an update
			e.applyAs(owner, floor4k())
			e.reconcile(older)
			e.want(older, false, c.reason)
			e.reconcile(owner)
			e.wantSizes(4000)
		})
	}
}
