interface RequestedRepeats {
  /** The largest number of copies that is requested, or 0. */
  copyCount: number
  /** The end of the largest requested range ("from 1 to 300"), or 0. It applies only to copies with a counter. */
  rangeEnd: number
}

/** An instruction stands at one end of a long message, before or after what was pasted. */
const MAX_END_LENGTH = 2000
/** The count for "a sheet for every group", which names none. */
const UNSTATED_COPY_COUNT = 40

const ENGLISH_UNITS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ')
const ENGLISH_TENS = 'twenty thirty forty fifty sixty seventy eighty ninety hundred'.split(' ')
const ENGLISH_NUMBERS = new Map(Object.entries({ dozen: 12, fifteen: 15, thousand: 1000 }))
for (const [index, word] of ENGLISH_UNITS.entries()) ENGLISH_NUMBERS.set(word, index + 1)
for (const [index, word] of ENGLISH_TENS.entries()) ENGLISH_NUMBERS.set(word, index * 10 + 20)
const CHINESE_DIGITS = '一二三四五六七八九'
const CHINESE_POWERS = '十百千万'
const NUMBER_WORD = `(?:${[...ENGLISH_NUMBERS.keys()].join('|')})\\b`
const NUMBER = new RegExp(
  `\\d+|\\b${NUMBER_WORD}(?:[- ]${NUMBER_WORD})*|[${CHINESE_DIGITS}${CHINESE_POWERS}两零]+`,
  'g',
)

const QUOTATION = /(?<![a-z])(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)|“[^”\n]*”|「[^」\n]*」/g
const CLAUSE_END = /[.!?;](?:\s|$)|[\n。]|,(?! ?\d)/
/** A count is a request only in a clause that asks for output: "it failed 500 times" is none. */
const OUTPUT_VERB =
  /\b(?:repeat|write|print|output|say|type|copy|duplicate|paste|give|generate|produce|make|create|prepare|list|number|fill|need|want)\b|重复|复制|输出|打印|生成|给我|列出|[写抄说]|повтор|напиш|repit|répét|wiederhol/
const COPY_UNIT =
  /^ ?(?:(?:more )?(?:times|copies|repetitions|repeats|identical|equal|empty|blank|x(?! ?\d)|veces|vezes|mal|fois)\b|(?:(?:lines|rows) )?of the same\b|(?:(?:lines|rows) of |[个行])? ?"|раз|×(?! ?\d)|[遍次份]|[个行条段句](?:相同|一样|同样|重复|空))/
/** "hello x100", but not a dimension. */
const MULTIPLIER = /(?<!\d ?)(?:\bx|×) ?$/
const RANGE_START = /\d ?(?:to|through|[-–~到至]) ?第?$/
const COPY_FOR_EACH = /\b(?:an?|one|same) (?:[a-z-]+ ){1,4}(?:for (?:each|every)|per)\b|[每各].{1,12}一[份张]/

/** Reads a compound Chinese number by its leading part ("三百五十" as 300); the limit leaves room for the rest. */
function parseNumber(text: string): number {
  if (/^\d/.test(text)) return Number(text)
  if (/^[a-z]/.test(text)) {
    const values = text.split(/[- ]/).map((word) => ENGLISH_NUMBERS.get(word) ?? 0)
    return values.reduce((total, value) => (value >= 100 ? total * value : total + value))
  }
  const [first = '', second = '-'] = text.replace('两', '二')
  const getPower = (character: string) => 10 ** (CHINESE_POWERS.indexOf(character) + 1)
  return (CHINESE_DIGITS.indexOf(first) + 1 || getPower(first)) * getPower(second)
}

/** Reads how much repetition the user's `message` asks for. */
export function parseRequestedRepeats(message: string): RequestedRepeats {
  const isLong = message.length > 2 * MAX_END_LENGTH
  const text = (isLong ? `${message.slice(0, MAX_END_LENGTH)}\n${message.slice(-MAX_END_LENGTH)}` : message)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3})/g, '')
    .replace(QUOTATION, '""')
  const requested = { copyCount: 0, rangeEnd: 0 }
  for (const clause of text.split(CLAUSE_END)) {
    const asksForOutput = OUTPUT_VERB.test(clause)
    if (asksForOutput && COPY_FOR_EACH.test(clause))
      requested.copyCount = Math.max(requested.copyCount, UNSTATED_COPY_COUNT)
    for (const { 0: number, index } of clause.matchAll(NUMBER)) {
      const before = clause.slice(Math.max(0, index - 12), index)
      const isCount = asksForOutput && !/第 ?$/.test(before) && COPY_UNIT.test(clause.slice(index + number.length))
      const value = parseNumber(number)
      if (isCount || MULTIPLIER.test(before)) requested.copyCount = Math.max(requested.copyCount, value)
      if (asksForOutput && RANGE_START.test(before)) requested.rangeEnd = Math.max(requested.rangeEnd, value)
    }
  }
  return requested
}
