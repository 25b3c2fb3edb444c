package kinds

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// number is a field that holds a count or a bound.
type number struct {
	name string
	// whenAbsent is nil for a field that must be there.
	whenAbsent      *int32
	zeroIsUnlimited bool
	// quoted is true in an annotation.
	quoted bool
	// unit is what a count of one stands for in a quantity.
	unit *resource.Quantity
}

func (d *description) addNumber(path string, n *number) *number {
	n.name, n.quoted = d.addField(path, n.accepts), mustParse(path).IsAnnotation()
	return n
}

func (d *description) addCount(count *v1alpha1.CountField) *number {
	n := d.addNumber(count.Field, &number{whenAbsent: count.WhenAbsent, unit: count.Quantity})
	if count.Scale {
		n.name, d.fields[0].name = object.Replicas, object.Replicas
	}
	return n
}

func (d *description) addBounds(bounds *v1alpha1.BoundsFields) (lower, upper *number) {
	return d.addNumber(bounds.Min, &number{whenAbsent: &bounds.MinWhenAbsent}),
		d.addNumber(bounds.Max, &number{whenAbsent: new(ptr.Deref(bounds.MaxWhenAbsent, plan.NoMax)), zeroIsUnlimited: bounds.ZeroMaxIsUnlimited})
}

func (n *number) accepts(value string) bool {
	_, ok := n.parse(value)
	return ok
}

// parse rounds a quantity up.
func (n *number) parse(value string) (_ int32, ok bool) {
	if value == "" {
		return ptr.Deref(n.whenAbsent, 1), n.whenAbsent != nil
	}
	if n.unit != nil {
		var quantity resource.Quantity
		err := json.Unmarshal([]byte(value), &quantity)
		count := math.Ceil(quantity.AsApproximateFloat64()/n.unit.AsApproximateFloat64() - 1e-9) // less the error of the division
		return int32(count), err == nil && count >= 0 && count <= math.MaxInt32
	}
	if strings.HasPrefix(value, `"`) != n.quoted {
		return 0, false
	}
	count, err := strconv.ParseUint(strings.Trim(value, `"`), 10, 31)
	if count == 0 && n.zeroIsUnlimited {
		count = plan.NoMax
	}
	return int32(count), err == nil
}

func (n *number) read(f object.Fields) int32 {
	count, _ := n.parse(f.Get(n.name).Value) // an object with any other value is skipped
	return count
}

// write keeps the original's spelling, or its absence, if that means the same.
func (n *number) write(count int32, original object.Fields) object.Field {
	field := object.Field{Name: n.name, Value: original.Get(n.name).Value}
	if n.read(original) != count {
		field.Value = n.format(count)
	}
	return field
}

func (n *number) format(count int32) string {
	text := strconv.Itoa(int(count))
	if n.unit != nil {
		quantity := n.unit.DeepCopy()
		quantity.Mul(int64(count))
		text = quantity.String()
	}
	if n.quoted || n.unit != nil {
		return strconv.Quote(text)
	}
	return text
}
