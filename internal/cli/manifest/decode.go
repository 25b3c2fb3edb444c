package manifest

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	strictjson "sigs.k8s.io/json"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// strictness says what becomes of a key that is unknown or repeated.
type strictness int

const (
	ignoreKeys strictness = iota
	warnOfKeys
	refuseKeys
)

// DecodeStrict fills into, and refuses every unknown key, repeated key and value of the wrong type.
func (d *Document) DecodeStrict(into runtime.Object) problem.List { return d.decode(into, refuseKeys) }

// DecodeForeign is DecodeStrict for another tool's kind, whose newer versions may have more keys: those are warnings.
func (d *Document) DecodeForeign(into any) problem.List { return d.decode(into, warnOfKeys) }

// Decode fills a struct that has only some of the document's fields, and refuses values of the wrong type.
func (d *Document) Decode(into any) problem.List { return d.decode(into, ignoreKeys) }

// decode leaves the work to the API server's decoder, and looks at the syntax tree only to explain a failure.
func (d *Document) decode(into any, keys strictness) problem.List {
	var keyErrors []error
	var err error
	repeatsKeys := false
	if keys == ignoreKeys {
		err = strictjson.UnmarshalCaseSensitivePreserveInts(d.JSON, into)
	} else {
		keyErrors, err = strictjson.UnmarshalStrict(d.JSON, into)
		repeatsKeys = d.written.source != nil && d.written.source.repeatsKeys
	}
	if err == nil && len(keyErrors) == 0 && !repeatsKeys {
		return nil
	}

	at := d.written
	if d.rewritten || at.source == nil {
		at = location{source: &source{line: 1, text: d.JSON}}
	}
	c := checker{keys: keys, source: at.source}
	if node := at.node(); node != nil {
		c.check(node, reflect.TypeOf(into), nil)
	}
	// Whatever the decoder objects to is reported, even if it could not be explained.
	if len(c.problems) == 0 {
		for _, keyError := range keyErrors {
			c.badKey(nil, "%v", keyError)
		}
	}
	if err != nil && !c.problems.Refused() {
		c.problems.Refuse(nil, "%v", err)
	}
	return c.problems
}
