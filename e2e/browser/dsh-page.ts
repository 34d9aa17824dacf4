// Drives DSH's web page in Chromium. Each function takes the same arguments on DSH 0.1 and 0.2.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { parse, stringify } from 'yaml'
import { createSandbox, HOST, PLUGINS, REPOSITORY_ROOT } from '../harness/index.ts'
import { WAIT_TIMEOUT_MS } from '../harness/wait.ts'
import { launchBrowser } from './browser.ts'

export const PROFILE_PATCH_PATH = 'profiles/web/cordis.patch.yml'

/** Acknowledges 0.2's first-run dialog. A click on its button would rewrite the profile's patch. */
const WELCOME_ROW = { id: 'ui-settings-general', config: { welcomeNoticeVersion: '2026-09-28.1' } }

const SETTINGS_LABEL = /^(Settings|设置)$/
const PLUGINS_LABEL = /^(Plugins|插件)$/

export const expectWithPolling = (getValue) => expect.poll(getValue, { timeout: WAIT_TIMEOUT_MS })

/** Returns `{ title, description }` from the package's `locale/<language>.json`. */
export const readPackageMetadata = (pluginId, language) =>
  JSON.parse(readFileSync(join(REPOSITORY_ROOT, 'packages', pluginId, `locale/${language}.json`), 'utf8')).meta

/** Replaces the web profile's patch with one row per entry of `configs`. A row in the home's patch blocks saves on 0.2. */
export function writeProfilePatch(sandbox, configs) {
  sandbox.writeHomeFile(PROFILE_PATCH_PATH, stringify(Object.entries(configs).map(([id, config]) => ({ id, config }))))
}

/** Returns a plugin's keys in the file that its card saves to: `settings.yaml` on 0.1, the profile's patch on 0.2. */
export function readSavedSettings(sandbox, pluginId) {
  const path = join(sandbox.home, HOST === '0.1' ? 'settings.yaml' : PROFILE_PATCH_PATH)
  const content = existsSync(path) ? parse(readFileSync(path, 'utf8')) : undefined
  return (HOST === '0.1' ? content?.[pluginId] : content?.find(({ id }) => id === pluginId)?.config) ?? {}
}

/** Shows the list of plugins: in the Settings dialog on 0.1, and in the sidebar's Plugins panel on 0.2. */
export async function openPluginList(page) {
  if (HOST === '0.1') {
    const dialog = page.getByRole('dialog')
    if (!(await dialog.isVisible())) await page.getByRole('button', { name: SETTINGS_LABEL }).click()
    await dialog.getByText(PLUGINS_LABEL).first().click()
    return
  }
  const breadcrumb = page.locator('[data-plugin-detail] [data-window-drag] > button')
  if (await breadcrumb.isVisible()) await breadcrumb.click()
  else await page.getByRole('button', { name: PLUGINS_LABEL }).click()
}

/** Locates a plugin's entry in the list of plugins, which has its title and description. */
export function getPluginListItem(page, pluginId) {
  if (HOST === '0.2') return page.locator(`[data-plugin-package="@dsh-bridle/${pluginId}"]`)
  const titles = ['en', 'zh'].map((language) => readPackageMetadata(pluginId, language).title)
  return page.locator('.bridle-card', { has: page.locator('strong', { hasText: new RegExp(titles.join('|')) }) })
}

/** Locates a plugin's settings card. On 0.1 it is the list item itself; on 0.2 it exists only while open. */
export const getCard = (page, pluginId) =>
  HOST === '0.1'
    ? getPluginListItem(page, pluginId)
    : page.locator(`[data-plugin-detail="@dsh-bridle/${pluginId}"] .bridle`)

/** Navigates to a plugin's closed settings card, opens it, and returns its locator once the form has loaded. */
export async function openCard(page, pluginId) {
  await openPluginList(page)
  await getPluginListItem(page, pluginId).getByRole('button').first().click()
  const card = getCard(page, pluginId)
  await card.locator('form').waitFor()
  return card
}

/** Collapses the card on 0.1, and returns to the list of plugins on 0.2. */
export async function closeCard(card) {
  if (HOST === '0.1') await card.locator('.bridle-header').click()
  else await openPluginList(card.page())
  await card.locator('form').waitFor({ state: 'detached' })
}

export const getField = (card, key) => card.locator(`[data-key=${key}]`)

export const getControl = (card, key) => getField(card, key).locator('input, select, textarea, [role=switch]')

export const toggleAdvancedFields = (card) => card.locator('.bridle-more').click()

export const clickSave = (card) => card.getByRole('button', { name: /^(Save|保存)$/ }).click()

/** Clicks Save and waits for the confirmation. */
export async function saveCard(card) {
  await clickSave(card)
  await card.getByText(/^(Saved and in force|已保存并生效)/).waitFor()
}

const getComposer = (page) =>
  page.locator(HOST === '0.1' ? 'textarea:enabled' : '[data-composer-input][contenteditable=true]').first()

/** Reloads `page` on the conversation `sessionId`. Both hosts restore the selection from this storage key. */
export async function selectConversation(page, sessionId) {
  // Written on `pagehide`, because a page that is still starting would overwrite it with its own selection.
  await page.evaluate(
    (value) => window.addEventListener('pagehide', () => localStorage.setItem('dsh.sessions.current', value)),
    JSON.stringify({ sessionId }),
  )
  await page.reload()
}

/** Calls `selectConversation` and waits for the composer. */
export async function openConversation(page, sessionId) {
  await selectConversation(page, sessionId)
  await getComposer(page).waitFor()
}

/** Types a message or a slash command into the open conversation and submits it, without waiting for the reply. */
export async function sendChatMessage(page, text) {
  // Without a trailing space, Enter on a bare command only selects it in the completion menu.
  await getComposer(page).fill(/^\/\S+$/.test(text) ? `${text} ` : text)
  await getComposer(page).press('Enter')
}

/**
 * Launches one Chromium for the test file, and returns `startDsh`. Each call of `startDsh` starts `dsh web` in a new
 * sandbox with a blank conversation, `sessionId`. It takes the sandbox's options, and:
 * - `config`: rows for the profile's patch, by plugin id
 * - `install(sandbox)`: installs the plugins; the default links all three built packages
 * - `prepare(sandbox)`: runs before DSH starts
 * - `browserOptions`: options of the Playwright context, such as `locale`, `colorScheme` and `viewport`
 */
export function useDshWeb() {
  let browser
  beforeAll(async () => {
    browser = await launchBrowser()
  })
  afterAll(() => browser?.close())

  return async function startDsh({
    config = {},
    install = (sandbox) => sandbox.linkPlugins(PLUGINS),
    prepare = () => {},
    browserOptions = {},
    rows = [],
    ...sandboxOptions
  } = {}) {
    const sandbox = await createSandbox({ ...sandboxOptions, rows: HOST === '0.2' ? [WELCOME_ROW, ...rows] : rows })
    await install(sandbox)
    // No test sends a desktop notification.
    writeProfilePatch(sandbox, { selfwake: { notify: false }, ...config })
    await prepare(sandbox)
    const web = await sandbox.startWeb()
    const sessionId = await web.createSession()
    const context = await browser.newContext({
      locale: 'en-US',
      viewport: { width: 1280, height: 900 },
      ...browserOptions,
    })
    context.setDefaultTimeout(WAIT_TIMEOUT_MS)
    onTestFinished(() => context.close())
    const pageErrors = []
    context.on('weberror', (webError) => pageErrors.push(webError.error()))

    let hasWelcomeDialog = HOST === '0.1'
    /** Opens a logged-in tab on a `WebClient`, by default the first, and returns its page. */
    async function openTab({ url } = web) {
      const page = await context.newPage()
      await page.goto(url)
      if (hasWelcomeDialog) {
        hasWelcomeDialog = false
        const continueButton = page.getByRole('button', { name: /^(Continue|继续)$/ })
        await continueButton.click()
        await continueButton.waitFor({ state: 'detached' })
      }
      await page.getByRole('button', { name: HOST === '0.1' ? SETTINGS_LABEL : PLUGINS_LABEL }).waitFor()
      return page
    }
    return { sandbox, web, sessionId, context, pageErrors, openTab }
  }
}
