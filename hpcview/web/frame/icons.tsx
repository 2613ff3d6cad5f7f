// SPDX-License-Identifier: BSD-3-Clause
// Icons, as strokes on a grid of 16.
const paths = {
  bob: "M8 1v5M8 6l3.5 3L8 15 4.5 9z",
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  filter: "M2 3h12L9.5 8.5V13l-3-1.5v-3z",
  flame:
    "M8 1.5c.5 3 4.5 4.5 4.5 8.5a4.5 4.5 0 01-9 0c0-1.5.7-2.5 1.5-3.3.3 1 .8 1.5 1.5 1.8C6.3 6 6.5 3.5 8 1.5z",
  help: "M8 14.5a6.5 6.5 0 100-13 6.5 6.5 0 000 13zM6.2 6.3a1.8 1.8 0 113 1.3C8.5 8.2 8 8.4 8 9.2M8 11.5v.1",
  moon: "M13.5 9.5A6 6 0 016.5 2.5a6 6 0 107 7z",
  search: "M7 12A5 5 0 107 2a5 5 0 000 10zM11 11l3 3",
  sun: "M8 11a3 3 0 100-6 3 3 0 000 6zM8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M13 3l-1 1M4 12l-1 1",
  zoom: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
};

export function Icon({ name }: { name: keyof typeof paths }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
