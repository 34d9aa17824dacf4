import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PLUGINS, REPOSITORY_ROOT } from '../harness/index.ts'
import { getPluginListItem, openCard, openPluginList, readPackageMetadata, useDshWeb } from './dsh-page.ts'

const startDsh = useDshWeb()

async function installTarballs(sandbox) {
  const outputDirectory = join(sandbox.root, 'release')
  for (const pluginId of PLUGINS) {
    const cwd = join(REPOSITORY_ROOT, 'packages', pluginId)
    execFileSync('pnpm', ['pack', '--config.ignore-scripts=true', '--pack-destination', outputDirectory], { cwd })
  }
  const tarballs = readdirSync(outputDirectory).map((name) => join(outputDirectory, name))
  const { code, stdout, stderr } = await sandbox.spawnDsh(['plugin', '--profile', 'web', 'add', ...tarballs]).finished
  expect(code, stdout + stderr).toBe(0)
}

test('a plugin installed from its tarball has a localized title and description, and a settings card', async () => {
  const { openTab, context, pageErrors } = await startDsh({ install: installTarballs })
  for (const language of ['en', 'zh']) {
    await context.addInitScript((value) => {
      Object.defineProperty(navigator, 'languages', { value: [value], configurable: true })
    }, language)
    const page = await openTab()
    for (const pluginId of PLUGINS) {
      const { title, description } = readPackageMetadata(pluginId, language)
      expect([title, description].map((text) => /\p{Script=Han}/u.test(text))).toEqual(Array(2).fill(language === 'zh'))
      await openPluginList(page)
      const listItem = getPluginListItem(page, pluginId)
      await listItem.getByText(title, { exact: true }).waitFor()
      await listItem.getByText(description, { exact: true }).waitFor()
      const card = await openCard(page, pluginId)
      await card.getByRole('region').first().waitFor()
      expect(await card.getAttribute('lang')).toBe(language)
    }
    await page.close()
  }
  expect(pageErrors).toEqual([])
})
