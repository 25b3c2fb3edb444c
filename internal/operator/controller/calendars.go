package controller

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/engine/window"
)

const shownDates = 5

// calendars holds each Calendar, compiled once per generation.
type calendars struct {
	mu     sync.RWMutex
	byName map[string]compiledCalendar
}

type compiledCalendar struct {
	object   *v1alpha1.Calendar
	calendar *calendar.Calendar // nil if it is invalid
	problems problem.List
}

func (cs *calendars) get(name string) compiledCalendar {
	cs.mu.RLock()
	defer cs.mu.RUnlock()
	return cs.byName[name]
}

func (cs *calendars) keys() []target.ClaimKey {
	cs.mu.RLock()
	defer cs.mu.RUnlock()
	var keys []target.ClaimKey
	for name := range cs.byName {
		keys = append(keys, calendarKey(name))
	}
	return keys
}

// calendarKey puts a Calendar on the queue of statuses.
func calendarKey(name string) target.ClaimKey {
	return target.ClaimKey{Kind: v1alpha1.KindCalendar, Name: name}
}

// Calendar returns a valid Calendar, or nil.
func (c *Controller) Calendar(name string) window.Calendar {
	if found := c.calendars.get(name).calendar; found != nil {
		return found
	}
	return nil
}

func (c *Controller) putCalendar(o client.Object) {
	trim(o)
	object := o.(*v1alpha1.Calendar)
	next := c.calendars.get(object.Name)
	changed := next.object == nil || next.object.UID != object.UID || next.object.Generation != object.Generation
	if changed {
		next.calendar, next.problems = calendar.Compile(&object.Spec, c.clock.Now())
	}
	next.object, object.Spec = object, v1alpha1.CalendarSpec{}

	c.compiling.Lock()
	defer c.compiling.Unlock()
	c.calendars.mu.Lock()
	c.calendars.byName[object.Name] = next
	c.calendars.mu.Unlock()
	if changed {
		c.replanUsers(object.Name)
	}
	c.refresh(calendarKey(object.Name))
}

func (c *Controller) removeCalendar(key client.ObjectKey, _ string) {
	c.compiling.Lock()
	defer c.compiling.Unlock()
	c.calendars.mu.Lock()
	delete(c.calendars.byName, key.Name)
	c.calendars.mu.Unlock()
	c.replanUsers(key.Name)
}

func (c *Controller) updateCalendarStatus(ctx context.Context, key target.ClaimKey) error {
	compiled := c.calendars.get(key.Name)
	if compiled.object == nil {
		return nil
	}
	object, now := compiled.object.DeepCopy(), c.clock.Now()
	status := &object.Status
	set := conditions{&status.Conditions, object.Generation, now}
	status.ObservedGeneration, status.Next = object.Generation, nil
	if err := compiled.problems.Err(); err != nil {
		set.ready(verdict{reason: reasonInvalid, message: err.Error(), stalled: true})
		set.while(v1alpha1.ConditionWarning, reasonCheck, "")
	} else {
		status.Next = compiled.calendar.Upcoming(now, shownDates)
		set.ready(verdict{ok: true, reason: "Valid", message: "The dates are in use"})
		set.while(v1alpha1.ConditionWarning, reasonCheck, summary(compiled.calendar.Warnings(now).Warnings()))
		c.statusAlarm.set(key, now.Truncate(time.Hour).Add(time.Hour), false) // a date passes; only a change is written
	}
	if equality.Semantic.DeepEqual(status, &compiled.object.Status) {
		return nil
	}
	return writeStatus(ctx, c.client, object, status)
}
