import {
  type FallbackReason,
  MAX_FAILURES,
  MAX_LINE_LENGTH,
  type GateContext,
  type SkipReason,
  type DeliveryRoute,
  type WakeOutcome,
} from '@dsh-bridle/core/gates'
import { MINUTE } from '@dsh-bridle/core/utils'
import { alertStrings } from '../alerts/strings.ts'
import { channelStrings } from '../channels/strings.ts'
import type { PoolError } from '../types.ts'
import { createDurationFormatter } from './duration.ts'
import { wakeStrings } from './wake.ts'

const formatDuration = createDurationFormatter(['d', 'h', 'min', 's'])

const fallbackReasons: Record<FallbackReason, string> = {
  chosen: 'Delivery is set to notifications only.',
  none: 'You have not spoken in a conversation yet, or the last one is not open in DSH.',
  blank: 'The conversation is empty, so there is nothing for the model to follow up.',
  archived: 'The conversation you last spoke in is archived.',
  queued: 'The conversation has queued messages, which a wake would set running.',
  pageClosed: "DSH's page is closed.",
  noReader: 'No page has been open since DSH started, so nobody would read the conversation.',
  contextFull: "The conversation's context is nearly full, and a wake could start a compaction.",
  abandoned: 'The conversation has been unused for longer than maxIdleHours.',
  failing: `The model failed on ${MAX_FAILURES} wakes in a row, so it is not called until you write.`,
}

const outcomes: Record<WakeOutcome, string> = {
  sending: 'Being sent.',
  spoken: 'The model spoke in the conversation.',
  declined: 'The model declined: it had nothing to add.',
  notified: 'Sent as a notification.',
  failed: 'Failed; selfwake.log has the cause.',
  dropped: 'Not said: you came back, or the conversation became busy.',
  interrupted: 'DSH stopped before the outcome was known. It is not sent again.',
}

function formatSkipReason(skipReason: SkipReason, { state, settings, zone }: GateContext): string {
  switch (skipReason.reason) {
    case 'settings':
      return 'A setting is wrong; /selfwake or --selftest says which.'
    case 'disabled':
      return 'It is switched off (enabled: false).'
    case 'storage':
      return `The state cannot be stored, so no wake can be counted: ${skipReason.cause}`
    case 'paused':
      return `Paused until ${zone.formatTime(state.pausedUntil ?? 0)}. /selfwake resume ends the pause.`
    case 'unanswered':
      return `Wakes in a row without an answer: ${state.unanswered}. Your next message resets the count.`
    case 'dailyMax':
      return `Today's limit of ${settings.dailyMax} is reached.`
    case 'quietHours':
      return `Quiet hours, until ${settings.quietEndHour}:00 (${zone.name}).`
    case 'idle':
      return `You have not yet been seen quiet for ${formatDuration(settings.minIdleMinutes * MINUTE)}.`
    case 'interval':
      return `The last wake was less than ${formatDuration(settings.intervalMinutes * MINUTE)} ago.`
    case 'declined':
      return 'The model had nothing to add. Wakes resume after your next message or a new alert.'
    case 'alertUnsent':
      return 'An alert has yet to be sent, and it goes first.'
    case 'elsewhere':
      return 'Another DSH process has the conversation open, and sends the wakes.'
    case 'busy':
      return 'The agent is working, and a wake never interrupts it.'
    case 'nowhere':
      return `Notifications are off (notify: false), so a wake has nowhere to go. ${fallbackReasons[skipReason.fallbackReason]}`
  }
}

function formatPoolCause(error: PoolError): string {
  switch (error.kind) {
    case 'missing':
      return 'there is no such file'
    case 'notAFile':
      return 'it is not a file'
    case 'tooLarge':
      return 'it is larger than 1 MiB'
    case 'empty':
      return 'it has only comments and blank lines'
    case 'unreadable':
      return error.cause
    case 'undecodable':
      return `line ${error.line} is not UTF-8 or UTF-16 text, or holds a control character; save the file as plain UTF-8`
    case 'lineTooLong':
      return `line ${error.line} is longer than ${MAX_LINE_LENGTH} characters`
  }
}

export const en = {
  pool: [
    'Still there? I am ready whenever you are.',
    'It has been quiet for a while. Shall we carry on?',
    'Anything you would like me to look at next?',
    'If you are stuck on something, we can think it through together.',
    'Would a short summary of where we stand help?',
    'No hurry. Say the word when you want to go on.',
    'Has anything come up since we last spoke?',
    'If you have been at the screen all this time, this is a good moment to stretch.',
  ],

  // Model input.
  ...wakeStrings.en,
  promptSummary: 'Automatic wake',
  noTools:
    'selfwake: no tools run during an automatic wake. Answer in plain text; tools work again when the user writes.',
  lastStep:
    'selfwake: this is the last step of this automatic wake, so no more tools run. Answer in plain text; tools work again when the user writes.',
  toolCallsDenied: '(selfwake ended this automatic wake because the model kept calling tools.)',
  stepLimit: (steps: number) => `(selfwake ended this automatic wake at its step limit of ${steps}.)`,

  // Notifications.
  device: '[PC]',
  titles: { wake: 'DSH', unreadReply: 'DSH has a new message in your conversation' },
  unreadReplyBody: 'Open DSH to read it.',
  alerts: alertStrings.en,
  testBody: 'This is a test notification from selfwake.',
  ...channelStrings.en,

  // Log lines.
  fallbackReasons,
  outcomes,
  formatSkipReason,
  formatPoolError: (path: string, error: PoolError) =>
    `Using the built-in pool instead of ${path}: ${formatPoolCause(error)}.`,
  formatStateDamaged: (backupPath: string, isRecovered: boolean) =>
    `state.json was damaged and is kept as ${backupPath}. ${isRecovered ? 'The state was recovered from its replica.' : 'The interval starts again.'}`,
  formatNewerState: (file: string, version: number) =>
    `${file} has format ${version}, from a later release. Update selfwake, or give this one its own stateDir.`,
  formatLogFailure: (cause: string) => `selfwake.log cannot be written, so its lines appear here: ${cause}`,

  // The status and the command.
  formatSkipSummary: (reason: string) => `Silent. ${reason}`,
  due: 'Every gate is open: a wake is due at the next check.',
  gates: {
    interval: 'Interval',
    idle: 'You are away',
    unanswered: 'Unanswered wakes',
    quietHours: 'Outside quiet hours',
  },
  details: {
    interval: (elapsedMs: number | null, minutes: number) =>
      `${elapsedMs === null ? 'no wake yet' : `last wake ${formatDuration(elapsedMs)} ago`}; needs ${formatDuration(minutes * MINUTE)}`,
    idle: (idleMs: number, minutes: number) =>
      `quiet for ${formatDuration(idleMs)}; needs ${formatDuration(minutes * MINUTE)}`,
    unanswered: (count: number, maxCount: number) => `${count} in a row; stops at ${maxCount}`,
    quietHours: (hours: { start: number; end: number } | null, zone: string): string =>
      hours ? `quiet from ${hours.start}:00 to ${hours.end}:00 (${zone})` : 'none are set',
  },
  formatNextWake: (time: string | null): string => (time ? `Earliest next wake: ${time}.` : 'No wake is planned.'),
  formatDailyCount: (count: number, maxCount: number) => `Wakes today: ${count}${maxCount ? ` of ${maxCount}` : ''}.`,
  formatRoute: (route: DeliveryRoute): string =>
    route.kind === 'conversation'
      ? 'A wake would go into the conversation you last spoke in.'
      : `A wake would be a notification. ${fallbackReasons[route.fallbackReason]}`,
  failedButNotified: 'The model failed; a notification was sent instead.',
  formatLastWake: (time: string, outcome: string) => `Last wake, ${time}: ${outcome}`,
  formatNotSent: (reason: string) => `No wake was sent. ${reason}`,
  formatNotStored: (cause: string) => `Nothing changed, because the state cannot be stored: ${cause}`,
  shellNote: 'Wakes and alerts are sent only while DSH is running.',
  resumed: 'Not paused.',
  usage: 'Usage: /selfwake, /selfwake report, /selfwake now, /selfwake pause 2h or /selfwake resume.',
  pauseUsage: 'Give a length with its unit, up to 365d: /selfwake pause 2h, or 30m, 1h30m, 3d.',
  joinSentences: (first: string, second: string) => `${first} ${second}`,
  formatLabelled: (label: string, detail: string) => `${label}: ${detail}`,
}
