package kinds

import (
	"encoding/json"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// offSwitch is a field with a value that puts an object to sleep, or suspends its jobs.
type offSwitch struct {
	name, off string
	// awake turns on what was off to begin with. It is nil if nothing is known to.
	awake *string
	// instead is used on an object that has its field.
	instead *offSwitch
	// removed are the fields that must be absent beside off.
	removed []string
}

func (d *description) addSwitch(spec *v1alpha1.Switch) *offSwitch {
	s, inAnnotation := &offSwitch{off: textOf(spec.Value)}, mustParse(spec.Field).IsAnnotation()
	s.name = d.addField(spec.Field, func(value string) bool { // one field may take both numbers and strings, as a budget's does
		return value == "" || isScalar(value) && isBoolean(value) == isBoolean(s.off) && (value[0] == '"' || !inAnnotation)
	})
	switch {
	case spec.Awake != nil:
		s.awake = new(textOf(*spec.Awake))
	case isBoolean(s.off):
		s.awake = new(strconv.FormatBool(s.off == "false"))
	case inAnnotation:
		s.awake = new("")
	}
	return s
}

func (d *description) addSleep(spec *v1alpha1.SleepFields) *offSwitch {
	s := d.addSwitch(&spec.Switch)
	if spec.Instead != nil {
		s.instead = d.addSwitch(spec.Instead)
	}
	for _, path := range spec.Remove {
		s.removed = append(s.removed, d.addField(path, func(string) bool { return true }))
	}
	return s
}

func isScalar(value string) bool { return value[0] != '{' && value[0] != '[' }

func isBoolean(value string) bool { return value == "true" || value == "false" }

// textOf spells a value as it is read from an object, or is "" for null.
func textOf(value apiextensionsv1.JSON) string {
	var decoded any
	if json.Unmarshal(value.Raw, &decoded) != nil || decoded == nil {
		return ""
	}
	text, _ := json.Marshal(decoded) // it was decoded from JSON
	return string(text)
}

func (s *offSwitch) usedOn(f object.Fields) *offSwitch {
	if s.instead != nil && f.Get(s.instead.name).Value != "" {
		return s.instead
	}
	return s
}

func (s *offSwitch) isOff(f object.Fields) bool {
	used := s.usedOn(f)
	return f.Get(used.name).Value == used.off
}

// staysOff reports whether an object that was off to begin with cannot be turned on.
func (s *offSwitch) staysOff() bool {
	return s.awake == nil || s.instead != nil && s.instead.awake == nil
}

// write returns the fields that differ from the original.
func (s *offSwitch) write(off bool, original object.Fields) object.Fields {
	used := s.usedOn(original)
	switch {
	case off == s.isOff(original) || !off && s.staysOff():
		return nil
	case !off:
		return object.Fields{{Name: used.name, Value: *used.awake}}
	}
	fields := object.Fields{{Name: used.name, Value: used.off}}
	for _, name := range s.removed {
		fields = append(fields, object.Field{Name: name})
	}
	return fields
}
