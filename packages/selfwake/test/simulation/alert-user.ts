import { setImmediate } from 'node:timers/promises'
import { DAY, HOUR, MINUTE, SECOND } from '@dsh-bridle/core/utils'
import { schema } from '../../src/settings.ts'
import { FakeAlertProcess, FakeHome } from './alert-process.ts'
import { createSeededRandom } from './random.ts'

const ZONE_OFFSET_HOURS = { UTC: 0, 'Asia/Shanghai': 8, 'Asia/Kolkata': 5.5, 'Pacific/Honolulu': -10 }
const CHANNELS = [
  { id: 'system', maxBodyBytes: 6000 },
  { id: 'webhook', maxBodyBytes: 400 },
]
const POLL_INTERVAL_MS = 15 * SECOND
/** Polls are `POLL_INTERVAL_MS` apart for this long after an event, and `IDLE_POLL_INTERVAL_MS` apart otherwise. */
const ACTIVE_PERIOD_MS = 3 * MINUTE
const IDLE_POLL_INTERVAL_MS = 29 * MINUTE
const SCENARIOS = ['finished', 'failure', 'stop', 'loss', 'approval', 'question', 'stall']

/**
 * Simulates one user for `dayCount` days, then one day without faults. Returns the violations. The oracle sees only the
 * text that the channels receive. `injectFault(process)` returns overrides of a process's environment.
 */
export async function simulateAlerts(seed, dayCount, counters, injectFault = () => ({})) {
  const { random, pickRandom, randomInteger } = createSeededRandom(seed)
  const incrementCounter = (name) => (counters[name] = (counters[name] ?? 0) + 1)
  const timeZone = pickRandom(Object.keys(ZONE_OFFSET_HOURS))
  const [quietStartHour, quietEndHour] = pickRandom([
    [0, 7],
    [22, 8],
    [13, 14],
    [0, 0],
  ])
  const settings = { ...schema.defaults, quietStartHour, quietEndHour }
  const startTime = Date.UTC(2027, 5, 1)
  const endTime = startTime + dayCount * DAY
  const home = new FakeHome(startTime, timeZone)
  const violations = []
  const processes = new Set()
  /** The titles that every channel must receive. */
  const expectedTitles = new Set()
  /** By channel, title and event text: the sends that delivered it. */
  const receipts = new Map()
  const outageEndTimes = new Map()
  const events = []
  let activeUntil = 0
  let taskCount = 0
  let lastPid = 0

  function scheduleEvent(delayMs, run) {
    const time = home.now + delayMs
    events.splice(events.findLastIndex((event) => event.time > time) + 1, 0, { time, run })
  }

  function isQuietHour() {
    const hour = (home.now / HOUR + ZONE_OFFSET_HOURS[timeZone]) % 24
    return (hour - quietStartHour + 24) % 24 < (quietEndHour - quietStartHour + 24) % 24
  }

  function receiveNotification(send, channelId, body) {
    if (Buffer.byteLength(body) > CHANNELS.find(({ id }) => id === channelId).maxBodyBytes) violations.push('too large')
    for (const [name, ...lines] of body.split('\n\n').map((paragraph) => paragraph.split('\n'))) {
      for (const line of lines) {
        const key = `${channelId} ${name.replace('shop · ', '')} ${/[A-Z]\w+/.exec(line)[0]}`
        const earlierSends = receipts.get(key) ?? []
        if (earlierSends.some(({ isKilled }) => !isKilled)) violations.push(`duplicate: ${key}`)
        else incrementCounter(earlierSends.length > 0 ? 'repeats after a kill in mid-send' : 'alerts received')
        receipts.set(key, [...earlierSends, send])
      }
    }
  }

  function sendNotification(process, { body }, [channelId]) {
    if (isQuietHour()) violations.push('in quiet hours')
    if (home.now < home.pausedUntil) violations.push('in a pause')
    const hasFaults = home.now < endTime
    const isSent = !hasFaults || (!(home.now < outageEndTimes.get(channelId)) && random() > 0.1)
    incrementCounter(isSent ? 'notifications' : 'failed sends')
    const send = { isKilled: false }
    process.sends.add(send)
    if (isSent) receiveNotification(send, channelId, body)
    const durationMs = randomInteger(1, 20 * SECOND)
    if (hasFaults && random() < 0.04) scheduleEvent(durationMs / 2, () => killProcess(process))
    return new Promise((resolve) =>
      scheduleEvent(durationMs, () => !send.isKilled && process.sends.delete(send) && resolve([{ channelId, isSent }])),
    )
  }

  function startProcess() {
    if (processes.size === 2) return
    // Half of the restarts reuse the previous pid, as in a container.
    const pid = home.runningPids.has(lastPid) || random() < 0.5 ? ++lastPid : lastPid
    const process = new FakeAlertProcess({
      home,
      pid,
      settings,
      channels: CHANNELS,
      sends: new Set(),
      openTitles: new Set(),
    })
    process.sendNotification = (...args) => sendNotification(process, ...args)
    processes.add(Object.assign(process, injectFault(process)))
    incrementCounter('process starts')
  }

  function killProcess(process) {
    if (!processes.delete(process)) return
    process.kill()
    incrementCounter(process.sends.size > 0 ? 'kills in mid-send' : 'other kills')
    for (const send of process.sends) send.isKilled = true
    for (const title of process.openTitles) expectedTitles.add(title)
    scheduleEvent(randomInteger(SECOND, 2 * HOUR), startProcess)
  }

  function runTask(process, durationMs) {
    const title = `task-${taskCount++}`
    const task = process.startTask(title)
    const scenario = pickRandom(SCENARIOS)
    const scheduleStep = (delayMs, run) => scheduleEvent(delayMs, () => processes.has(process) && run())
    const endTask = (outcome, fields) => {
      process.openTitles.delete(title)
      task.endTask(outcome, fields)
    }
    process.openTitles.add(title)
    incrementCounter('tasks')
    scheduleStep(durationMs, () => {
      activeUntil = home.now + ACTIVE_PERIOD_MS
      if (['approval', 'question', 'stall'].includes(scenario)) {
        task.startPending(scenario)
        if (random() < 0.5) return expectedTitles.add(title)
        return scheduleStep(randomInteger(SECOND, HOUR), () => {
          task.endPending()
          endTask('cancelled')
        })
      }
      if (scenario === 'stop') task.recordGuardEntry('loop-guard', 'termination')
      if (scenario === 'loss') task.recordGuardEntry('block-placeholder-edits', 'loss', { lostLineCount: 90 })
      expectedTitles.add(title)
      return endTask(['failure', 'stop'].includes(scenario) ? 'failed' : 'completed', { errorCode: 'SERVER' })
    })
  }

  function runRandomAction() {
    const process = pickRandom([...processes])
    const roll = random()
    if (!process || roll < 0.1) return startProcess()
    if (roll < 0.2) return killProcess(process)
    if (roll < 0.3) return outageEndTimes.set(pickRandom(CHANNELS).id, home.now + randomInteger(MINUTE, 5 * HOUR))
    if (roll < 0.35) return (home.pausedUntil = home.now + randomInteger(MINUTE, 6 * HOUR))
    const durationMs = randomInteger(SECOND, HOUR)
    const burstSize = roll < 0.42 ? randomInteger(2, 20) : 1
    for (let index = 0; index < burstSize; index++) runTask(process, durationMs + index * SECOND)
    return undefined
  }

  for (let index = 0; index < 8 * dayCount; index++) scheduleEvent(randomInteger(0, dayCount * DAY), runRandomAction)
  startProcess()
  let lastPollTime = home.now
  while (home.now < endTime + DAY) {
    const pollTime = Math.max(
      home.now,
      lastPollTime + (home.now < activeUntil ? POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS),
    )
    const event = events.at(-1)?.time <= pollTime ? events.pop() : undefined
    home.now = event?.time ?? (lastPollTime = pollTime)
    if (event) event.run()
    else for (const { dispatcher } of processes) dispatcher.runTick().catch((error) => violations.push(String(error)))
    await setImmediate()
  }

  const receivedKeys = new Set([...receipts.keys()].map((key) => key.replace(/ \w+$/, '')))
  for (const title of expectedTitles)
    for (const { id } of CHANNELS) if (!receivedKeys.has(`${id} ${title}`)) violations.push(`lost: ${id} ${title}`)
  return violations.map((violation) => `seed ${seed}: ${violation}`)
}
