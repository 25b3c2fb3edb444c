package manifest

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	strictjson "sigs.k8s.io/json"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// strictness says what to do about a bad key: one that is unknown or repeated.
type strictness int

const (
	ignoreBadKeys strictness = iota
	warnBadKeys
	refuseBadKeys
)

// DecodeStrict fills into, and refuses every unknown key, repeated key and value of the wrong type.
func (d *Document) DecodeStrict(into runtime.Object) problem.List {
	return d.decode(into, refuseBadKeys)
}

// DecodeLenient is DecodeStrict for another tool's kind, whose newer versions may have more keys: those are warnings.
func (d *Document) DecodeLenient(into any) problem.List { return d.decode(into, warnBadKeys) }

// Decode fills a struct that has only some of the document's fields, and refuses values of the wrong type.
func (d *Document) Decode(into any) problem.List { return d.decode(into, ignoreBadKeys) }

// decode leaves the work to the API server's decoder, and looks at the syntax tree only to explain a failure.
func (d *Document) decode(into any, keys strictness) problem.List {
	var keyErrors []error
	var err error
	hasDuplicateKeys := false
	if keys == ignoreBadKeys {
		err = strictjson.UnmarshalCaseSensitivePreserveInts(d.JSON, into)
	} else {
		keyErrors, err = strictjson.UnmarshalStrict(d.JSON, into)
		hasDuplicateKeys = d.location.chunk != nil && d.location.chunk.hasDuplicateKeys
	}
	if err == nil && len(keyErrors) == 0 && !hasDuplicateKeys {
		return nil
	}

	at := d.location
	if d.derived || at.chunk == nil {
		at = location{chunk: &chunk{line: 1, text: d.JSON}}
	}
	c := checker{keys: keys, chunk: at.chunk}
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
