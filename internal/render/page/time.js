"use strict";

// Instants are Unix seconds. A wall time is the instant at which a clock in UTC would read the same.
const HOUR = 3600, DAY = 24 * HOUR, WEEK = 7 * DAY;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const dateOf = wall => new Date(wall * 1000);
const dayLabel = wall => `${WEEKDAYS[dateOf(wall).getUTCDay()]} ${dateLabel(wall)}`;
const dateLabel = wall => `${dateOf(wall).getUTCDate()} ${MONTHS[dateOf(wall).getUTCMonth()]}`;
const timeLabel = (wall, length = 5) => dateOf(wall).toISOString().slice(11, 11 + length);

// Clock reads a zone between two instants. It throws if the browser does not know the zone.
class Clock {
  constructor(zone, from, until) {
    const format = new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
    const offset = t => {
      const [, sign, hours = 0, minutes = 0] = format.format(t * 1000).match(/GMT(?:(.)(\d+):(\d+))?/);
      return (sign === "+" ? 1 : -1) * (hours * HOUR + minutes * 60);
    };
    this.zone = zone;
    this.first = offset(from - WEEK);
    this.changes = [];
    for (let t = from - WEEK, before = this.first; t < until + DAY; t += DAY) {
      const after = offset(t + DAY);
      if (after !== before) {
        const at = t + search(DAY, i => offset(t + i) !== before);
        this.changes.push({ at, offset: after, by: after - before });
        before = after;
      }
    }
  }

  offset(t) { return this.changes.findLast(change => change.at <= t)?.offset ?? this.first; }
  wall(t) { return t + this.offset(t); }
  instant(wall) { return wall - this.offset(wall - this.offset(wall)); }
  midnight(t) { return Math.floor(this.wall(t) / DAY) * DAY; }

  format(t, withYear) {
    const wall = this.wall(t), year = withYear ? ` ${dateOf(wall).getUTCFullYear()}` : "";
    return `${dayLabel(wall)}${year} ${timeLabel(wall)}`;
  }

  // ticks returns about as many round times as there is room for.
  ticks(from, until, room) {
    const least = (until - from) / room, ticks = [];
    const step = [1, 5, 15, 60, 300, 900, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, WEEK].find(s => s >= least);
    if (step) {
      const monday = 4 * DAY;
      for (let wall = Math.floor((this.wall(from) - monday) / step) * step + monday; this.instant(wall) < until; wall += step) {
        const label = step >= WEEK ? dateLabel(wall) : wall % DAY === 0 ? dayLabel(wall) : timeLabel(wall, step < 60 ? 8 : 5);
        ticks.push({ at: this.instant(wall), label });
      }
    } else {
      const year = dateOf(this.wall(from)).getUTCFullYear(), months = [1, 3, 6].find(n => n * 30 * DAY >= least) ?? 12;
      for (let month = 0, at; (at = this.instant(Date.UTC(year, month) / 1000)) < until; month += months) {
        ticks.push({ at, label: month % 12 ? MONTHS[month % 12] : String(year + month / 12) });
      }
    }
    // An hour that the clock skips has no tick.
    return ticks.filter((tick, i) => tick.at >= from && ticks.findIndex(other => other.at === tick.at) === i);
  }

  weekends(from, until) {
    const weekends = [];
    for (let wall = this.midnight(from) - DAY; this.instant(wall) < until; wall += DAY) {
      if (dateOf(wall).getUTCDay() === 6) weekends.push(this.instant(wall), this.instant(wall + 2 * DAY));
    }
    return weekends;
  }
}

// search returns the first of 0..n-1 for which a test that stays true is true, or n.
function search(n, test) {
  let low = 0;
  while (low < n) {
    const middle = (low + n) >> 1;
    if (test(middle)) n = middle; else low = middle + 1;
  }
  return low;
}
