"use strict";

// Instants are Unix seconds. A wall time is the instant at which a clock in UTC would read the same.
const HOUR = 3600, DAY = 24 * HOUR, WEEK = 7 * DAY;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const dateOf = wall => new Date(wall * 1000);
const dayLabel = wall => `${WEEKDAYS[dateOf(wall).getUTCDay()]} ${dateLabel(wall)}`;
const dateLabel = wall => `${dateOf(wall).getUTCDate()} ${MONTHS[dateOf(wall).getUTCMonth()]}`;
const dayNumber = wall => String(dateOf(wall).getUTCDate());
const shortDayLabel = wall => `${WEEKDAYS[dateOf(wall).getUTCDay()]} ${dayNumber(wall)}`;
const timeLabel = (wall, length = 5) => dateOf(wall).toISOString().slice(11, 11 + length);

// TICKS are the steps of an axis, each with the pixels that it needs.
const TICKS = [
  ...[1, 5, 15].map(step => [step, 64]), ...[60, 300, 900, HOUR, 3 * HOUR, 6 * HOUR].map(step => [step, 48]), [12 * HOUR, 80], [DAY, 20], [WEEK, 44], [2 * WEEK, 44],
];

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

  formatDay(t) { return `${dayLabel(this.wall(t))} ${dateOf(this.wall(t)).getUTCFullYear()}`; }

  // formatFully has the offset too, since the clock may read the same twice.
  formatFully(t) {
    const offset = this.offset(t);
    return `${this.formatDay(t)} ${timeLabel(this.wall(t), 8)} ${offset < 0 ? "−" : "+"}${timeLabel(Math.abs(offset))}`;
  }

  // ticks returns the round times that lie closest together and still leave room for their labels, within some pixels.
  ticks(from, until, pixels) {
    const roomOf = step => step * pixels / (until - from), ticks = [];
    const [step] = TICKS.find(([step, least]) => roomOf(step) >= least) ?? [];
    if (step) {
      const monday = 4 * DAY, room = roomOf(step), day = step >= WEEK ? dateLabel : room >= 72 ? dayLabel : room >= 44 ? shortDayLabel : dayNumber;
      for (let wall = Math.floor((this.wall(from) - monday) / step) * step + monday; this.instant(wall) < until; wall += step) {
        ticks.push({ at: this.instant(wall), label: wall % DAY === 0 ? day(wall) : timeLabel(wall, step < 60 ? 8 : 5) });
      }
    } else {
      const year = dateOf(this.wall(from)).getUTCFullYear(), months = [1, 2, 3, 6].find(n => roomOf(n * 30 * DAY) >= 32) ?? 12;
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
