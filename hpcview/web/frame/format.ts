// SPDX-License-Identifier: BSD-3-Clause
// Amounts as hpcview/label.c writes them, so that the page and the terminal agree to the digit.

/** Like printf, which rounds an exact half to the even digit; toFixed rounds it up. */
export function fixed(value: number, decimals: number): string {
  const exact = value.toFixed(decimals + 30);
  return /[02468]\.?50{29}$/.test(exact)
    ? exact.slice(0, -30).replace(/\.$/, "")
    : value.toFixed(decimals);
}

function threeDigits(value: number, unit: string): string {
  return fixed(value, Number(value < 99.95) + Number(value < 9.995)) + unit;
}

function scaled(value: number, step: number, units: string[]): string {
  let unit = 0;
  for (; value >= 999.5 * step && unit + 1 < units.length; unit++) value /= step;
  return threeDigits(value / step, units[unit] ?? "");
}

export function seconds(value: number): string {
  if (!value) return "0 s";
  if (value < 0.0009995) return threeDigits(value * 1e6, " us");
  if (value < 0.9995) return threeDigits(value * 1e3, " ms");
  return value < 99999.5 ? threeDigits(value, " s") : threeDigits(value / 3600, " h");
}

export function bytes(value: number): string {
  if (value < 999.5) return `${fixed(value, 0)} B`;
  return scaled(value, 1024, [" KB", " MB", " GB", " TB", " PB"]);
}

/** `unit` is a metric's. */
export function amount(value: number, unit: string): string {
  if (value < 0) return `-${amount(-value, unit)}`;
  if (unit === "seconds") return seconds(value);
  if (unit === "nanoseconds") return seconds(value * 1e-9);
  if (unit === "bytes") return bytes(value);
  return value < 1e5 ? fixed(value, 0) : scaled(value, 1000, [" k", " M", " G", " T", " P", " E"]);
}

export function percent(part: number, all: number): string {
  return `${fixed(all ? (100 * part) / all : 0, 1)}%`;
}

/** "4,096". By hand, as the first use of a locale takes a browser milliseconds. */
export function whole(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 rank", "4,096 ranks". */
export function count(value: number, singular: string, plural = `${singular}s`): string {
  return `${whole(value)} ${value === 1 ? singular : plural}`;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
