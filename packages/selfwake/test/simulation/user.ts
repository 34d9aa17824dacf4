import { setImmediate as flushTasks } from 'node:timers/promises'
import { schema } from '../../src/settings.ts'
import { createSeededRandom } from './random.ts'
import { Oracle } from './oracle.ts'
import { FakeDisk, FakeProcess } from './process.ts'

const MINUTE = 60_000
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR

/** With half-hour, 45-minute and midnight changes, and both sides of the date line. */
const ZONES = [
  'Asia/Shanghai',
  'America/New_York',
  'Europe/Berlin',
  'Australia/Lord_Howe',
  'Asia/Kathmandu',
  'America/Santiago',
  'Pacific/Kiritimati',
  'Pacific/Pago_Pago',
]
/** A few days before those zones change to or from daylight saving. */
const START_DATES = ['2027-03-10', '2027-03-25', '2027-03-31', '2027-08-31', '2027-09-29', '2027-10-29']

const OUTCOME_COUNTERS = { failed: 'failed model calls', declined: 'declined wakes', dropped: 'preempted wakes' }

/** Simulates one random user for `days`. `injectFault` returns environment overrides, to test the oracle itself. */
export async function simulateUser(seed, days, counters, injectFault = () => ({})) {
  const { random, pickRandom, randomInteger } = createSeededRandom(seed)
  const incrementCounter = (name) => (counters[name] = (counters[name] ?? 0) + 1)
  const [quietStartHour, quietEndHour] = pickRandom([
    [0, 7],
    [22, 6],
    [2, 3],
    [9, 9],
  ])
  const randomSettings = {
    tickSeconds: pickRandom([60, 120, 300]),
    intervalMinutes: pickRandom([7.5, 20, 90]),
    minIdleMinutes: pickRandom([10, 20, 45]),
    maxUnanswered: pickRandom([1, 3, 7, 50]),
    dailyMax: pickRandom([0, 3, 12]),
    maxIdleHours: pickRandom([2, 48]),
    timeZone: pickRandom(['', '', pickRandom(ZONES)]),
    delivery: pickRandom(['conversation', 'conversation', 'notification']),
    quietStartHour,
    quietEndHour,
  }
  const settings = { ...schema.defaults, ...(seed % 3 === 0 ? {} : randomSettings) }
  const tickMs = settings.tickSeconds * 1000
  const clock = { elapsed: 0, wall: Date.parse(pickRandom(START_DATES)) + randomInteger(0, DAY) }
  const oracle = new Oracle(settings, clock)
  const disk = new FakeDisk()
  const running = new Map()
  let eventQueue = []
  let zone = pickRandom(ZONES)
  let isModelAvailable = true
  let isNotifierAvailable = true
  let lastPid = 0
  let lastConversationId

  const scheduleEvent = (process, delayMs, run) => eventQueue.push({ timestamp: clock.elapsed + delayMs, process, run })

  function advanceTo(time) {
    clock.wall += time - clock.elapsed
    clock.elapsed = time
  }

  async function advanceClock(length) {
    const end = clock.elapsed + length
    for (;;) {
      const next = eventQueue.reduce((first, entry) => (entry.timestamp < first.timestamp ? entry : first), {
        timestamp: end,
      })
      advanceTo(next.timestamp)
      if (!next.run) return
      eventQueue.splice(eventQueue.indexOf(next), 1)
      await next.run()
    }
  }

  function killProcess(process) {
    running.delete(process.pid)
    eventQueue = eventQueue.filter((entry) => entry.process !== process)
    oracle.onProcessKill(process.pid)
  }

  async function runTick(process) {
    const observed = {
      live: process.live,
      busy: new Set(process.busy),
      presence: process.page.presence,
      revived: process.revived,
      fullContexts: process.fullContexts,
    }
    process.wakes = []
    await process.scheduler.runTick()
    incrementCounter('ticks')
    if (running.size > 1) incrementCounter('ticks beside another process')
    oracle.onTick(process.pid, observed, process.wakes)
    scheduleEvent(process, tickMs, () => runTick(process))
    if (process.wakes.length === 0) return
    incrementCounter(process.wakes[0].conversationId ? 'wakes into a conversation' : 'wakes by notification')
    if (random() < 0.02 && incrementCounter('kills during a wake')) killProcess(process)
    await flushTasks()
    disk.roundTripState()
  }

  function startProcess() {
    disk.roundTripState()
    const process = new FakeProcess({
      pid: ++lastPid,
      settings,
      clock,
      disk,
      getRandomNumber: random,
      isProcessRunning: (pid) => running.has(pid),
      writeLog: async () => {},
      async sendNotification() {
        if (!isNotifierAvailable) incrementCounter('failed notifications')
        if (process.finishedWake) oracle.onFollowUpNotification(process.finishedWake, isNotifierAvailable)
        else process.wakes.push({ isNotified: isNotifierAvailable })
        return [{ isSent: isNotifierAvailable }]
      },
      runWakeTurn(id) {
        const { promise, resolve } = Promise.withResolvers()
        const wake = { conversationId: id }
        process.wakes.push(wake)
        process.busy.add(id)
        scheduleEvent(process, randomInteger(1000, 3 * MINUTE), async () => {
          process.busy.delete(id)
          const outcome = pickRandom([...Array(8).fill(isModelAvailable ? 'spoken' : 'failed'), 'declined', 'dropped'])
          if (outcome !== 'spoken') incrementCounter(OUTCOME_COUNTERS[outcome])
          process.finishedWake = wake
          resolve({ outcome, code: 'AUTH' })
          await flushTasks()
          process.finishedWake = undefined
          oracle.onWakeEnd(wake, outcome)
        })
        return promise
      },
      ...injectFault({ settings, disk }),
    })
    running.set(process.pid, process)
    oracle.onProcessStart(process.pid)
    scheduleEvent(process, 0, () => runTick(process))
    incrementCounter('starts')
    return process
  }

  const pickProcess = () => pickRandom([...running.values()]) ?? startProcess()

  async function sendMessage() {
    const process = pickProcess()
    const id = (lastConversationId = pickRandom(['a', 'a', 'a', 'b', 'c']))
    process.live.add(id)
    process.revived.delete(id)
    process.fullContexts.delete(id)
    oracle.onMessage(process.pid, id, zone)
    await Promise.all([process.scheduler.recordUserActivity('message', id), process.scheduler.setBrowserTimeZone(zone)])
    incrementCounter('messages')
    if (process.busy.has(id)) return
    process.busy.add(id)
    scheduleEvent(process, randomInteger(1000, pickRandom([MINUTE, MINUTE, HOUR])), () => {
      process.busy.delete(id)
      oracle.onActivity(id)
      return process.scheduler.recordUserActivity('turnEnd', id)
    })
  }

  async function sendCommand(pause) {
    const { scheduler } = pickProcess()
    const id = pickRandom(['a', 'blank'])
    oracle.onActivity(id)
    await scheduler.recordUserActivity('command', id)
    if (pause === undefined) return
    oracle.onPause(pause)
    await scheduler.setPause(pause)
    if (pause) incrementCounter('pauses')
  }

  function suspendSystem() {
    const length = randomInteger(6 * MINUTE, pickRandom([HOUR, 10 * HOUR]))
    // Whether timers advance during system sleep depends on the platform.
    const areTimersSuspended = random() < 0.5
    for (const entry of eventQueue)
      entry.timestamp = areTimersSuspended
        ? entry.timestamp + length
        : Math.max(entry.timestamp, clock.elapsed + length)
    advanceTo(clock.elapsed + length)
    oracle.onResume()
    incrementCounter('sleeps')
    return advanceClock(tickMs + 1)
  }

  function setClock(direction) {
    const offsetMs = direction * randomInteger(6 * MINUTE, pickRandom([HOUR, DAY, 400 * DAY]))
    clock.wall += offsetMs
    oracle.onClockChange(offsetMs)
    incrementCounter(direction < 0 ? 'clocks set back' : 'clocks set forward')
    return advanceClock(tickMs + 1)
  }

  /** The clock is fast for less than `minIdleMinutes`, since a longer error is indistinguishable from elapsed time. */
  async function runClockFastBriefly() {
    const offsetMs = randomInteger(HOUR, pickRandom([DAY, 3 * DAY, 400 * DAY]))
    clock.wall += offsetMs
    oracle.onResume()
    await advanceClock(Math.max(tickMs + 1, randomInteger(1, (settings.minIdleMinutes * MINUTE) / 2)))
    clock.wall -= offsetMs
    oracle.onClockCorrection()
    incrementCounter('briefly fast clocks')
    return advanceClock(tickMs + 1)
  }

  function addAlert() {
    const alert = {
      id: `alert-${incrementCounter('alerts')}`,
      kind: 'finished',
      conversation: 'other',
      timestamp: clock.wall,
      deliveryState: 'unsent',
    }
    disk.alerts = [alert, ...disk.alerts.filter(({ deliveryState }) => deliveryState === 'unsent')]
    oracle.onAlert()
    scheduleEvent(undefined, randomInteger(1000, pickRandom([2 * MINUTE, 2 * HOUR])), () => {
      alert.deliveryState = 'sent'
      oracle.onAlertSent()
    })
  }

  function reviveConversation() {
    const process = pickProcess()
    if (process.live.has(lastConversationId)) return
    process.live.add(lastConversationId)
    process.revived.add(lastConversationId)
    incrementCounter('conversations revived by a schedule')
  }

  const weightedEvents = [
    [24, sendMessage],
    [3, () => sendCommand()],
    [2, () => sendCommand(pickRandom([null, randomInteger(MINUTE, 6 * HOUR)]))],
    [5, suspendSystem],
    [4, () => running.size > 0 && incrementCounter('kills') && killProcess(pickProcess())],
    [5, () => running.size < 2 && startProcess()],
    [3, reviveConversation],
    [3, addAlert],
    [1, () => incrementCounter('full contexts') && pickProcess().fullContexts.add(lastConversationId)],
    [1, () => incrementCounter('damaged state files') && disk.damageState()],
    [1, () => (isNotifierAvailable = random() < 0.7)],
    [1, runClockFastBriefly],
    [3, () => (pickProcess().page.presence = pickRandom(['visible', 'visible', 'hidden', 'closed']))],
    [2, () => (isModelAvailable = random() < 0.7)],
    [1, () => incrementCounter('zone changes') && (zone = pickRandom(ZONES))],
    [1, () => setClock(-1)],
    [1, () => setClock(1)],
  ].flatMap(([weight, runEvent]) => Array(weight).fill(runEvent))

  await sendMessage()
  while (clock.elapsed < days * DAY) {
    await advanceClock(
      Math.min(
        randomInteger(
          1,
          pickRandom([2 * MINUTE, 30 * MINUTE, 30 * MINUTE, 3 * HOUR, random() < 0.02 ? 4 * DAY : 6 * HOUR]),
        ),
        days * DAY - clock.elapsed,
      ),
    )
    await pickRandom(weightedEvents)()
  }
  return oracle.violations.map((violation) => `seed ${seed}: ${violation}`)
}
