// A moment is text such as "2026-03-01T08:30:00+01:00". Its date and time are read from the text,
// never through the phone's current zone, so travel cannot move them.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const clock = { error: 0 }; // What to add to this phone's clock, as the server last told us.

export const now = () => Date.now() + clock.error;
export const today = () => dateOf(moment(now()));
export const dateOf = (text) => text.slice(0, 10);
export const addDays = (date, days) => dateOf(new Date(Date.parse(date) + days * 24 * HOUR).toISOString());

const offsetHere = (instant) => -new Date(instant).getTimezoneOffset();
const offsetOf = (text) => Math.round((Date.parse(`${text.slice(0, 19)}Z`) - Date.parse(text)) / MINUTE);

export function moment(instant, offset = offsetHere(instant)) {
  const local = new Date(instant + offset * MINUTE).toISOString().slice(0, 19);
  const distance = new Date(Math.abs(offset) * MINUTE).toISOString().slice(11, 16);
  return `${local}${offset < 0 ? "-" : "+"}${distance}`;
}

/** A typed "2026-03-01T08:30". If it corrects a moment logged in another zone, it stays there. */
export function typedMoment(local, original) {
  if (original && offsetOf(original) !== offsetHere(Date.parse(original))) return local + ":00" + original.slice(19);
  return moment(new Date(local).getTime());
}

export function shifted(text, milliseconds) {
  const instant = Date.parse(text);
  return moment(instant + milliseconds, offsetOf(text) === offsetHere(instant) ? undefined : offsetOf(text));
}

const { lang } = document.documentElement;
const locale = navigator.languages.find((tag) => tag.startsWith(lang) && /^[\w-]+$/.test(tag)) ?? lang;
const formatters = {}; // Making one is slow on a phone.

function format(utc, options) {
  const formatter = (formatters[JSON.stringify(options)] ??= new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" }));
  return formatter.format(new Date(utc));
}

export const showDate = (text, options = { day: "numeric", month: "short" }) => format(dateOf(text), options);
export const showDay = (text) => showDate(text, { weekday: "long", day: "numeric", month: "long", year: text.slice(0, 4) === moment(now()).slice(0, 4) ? undefined : "numeric" });
export const showFullDate = (text) => showDate(text, { dateStyle: "medium" });

/** The time, with its date unless that is `onDate`. */
export function showTime(text, onDate = today()) {
  const time = format(`${text.slice(0, 19)}Z`, { timeStyle: "short" });
  return dateOf(text) === onDate ? time : `${showDate(text)}, ${time}`;
}
