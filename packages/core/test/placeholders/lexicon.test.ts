import { expect, test, vi } from 'vitest'

test.for(['de', 'en', 'es', 'fr', 'ja', 'ko', 'pt', 'ru', 'zh'])(
  'each entry of %s loads its own lexicon, so that its terms do not depend on earlier texts',
  async (language) => {
    vi.resetModules()
    const { parseTerms } = await import('../../src/placeholders/lexicon/index.ts')
    const { [language]: lexicon } = await import(`../../src/placeholders/lexicon/${language}.ts`)
    const entries = Object.values(lexicon).flatMap((list) => list.replaceAll('*', '').split(','))
    const firstTerms = entries.map(parseTerms)
    expect(entries.filter((_, index) => firstTerms[index].some(({ classes }) => classes === 0))).toEqual([])
    parseTerms('код 代码 코드')
    expect(entries.map(parseTerms)).toEqual(firstTerms)
  },
)
