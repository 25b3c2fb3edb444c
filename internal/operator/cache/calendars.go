package cache

import (
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Calendar is a Calendar with its compiled spec.
type Calendar struct {
	// Object has an empty spec, since that may be large.
	Object *v1alpha1.Calendar
	// Compiled is nil if the Problems refuse it.
	Compiled *calendar.Calendar
	Problems problem.List
}

// Calendar returns a Calendar, if it exists.
func (c *Cache) Calendar(name string) (_ Calendar, exists bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	found, exists := c.calendars[name]
	return found, exists
}

// ValidCalendar returns nil for one that is missing, invalid or expired.
func (c *Cache) ValidCalendar(name string) window.Calendar {
	if found, _ := c.Calendar(name); found.Compiled.KnownAt(c.clock.Now()) {
		return found.Compiled
	}
	return nil
}

// CalendarNames lists the Calendars.
func (c *Cache) CalendarNames() []string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Collect(maps.Keys(c.calendars))
}

func (c *Cache) putCalendar(obj client.Object) {
	trim(obj)
	next, exists := c.Calendar(obj.GetName())
	sameSpec := exists && sameGeneration(next.Object, obj)
	next.Object = obj.(*v1alpha1.Calendar)
	if !sameSpec {
		next.Compiled, next.Problems = calendar.Compile(&next.Object.Spec, c.clock.Now())
		c.compiler.setCalendar(obj.GetName(), next.Compiled)
	}
	next.Object.Spec = v1alpha1.CalendarSpec{}

	c.mu.Lock()
	c.calendars[obj.GetName()] = next
	c.mu.Unlock()
	c.OnCalendar.Notify(obj.GetName())
}

func (c *Cache) removeCalendar(key client.ObjectKey, _ string) {
	c.compiler.setCalendar(key.Name, nil)
	c.mu.Lock()
	delete(c.calendars, key.Name)
	c.mu.Unlock()
	c.OnCalendar.Notify(key.Name)
}
