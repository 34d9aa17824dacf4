/** Groups thousands. `toLocaleString` would be half of a report's CPU time, and loads ICU data on first use. */
export const formatInteger = (value: number) => String(Math.round(value)).replace(/\B(?=(?:\d{3})+$)/g, ',')

/** `noun` is English, with a regular plural. */
export const formatCount = (count: number, noun: string) => `${formatInteger(count)} ${noun}${count === 1 ? '' : 's'}`
