import {
  getTurnInfo,
  type Host,
  isHumanMessage,
  isUnattended,
  onGoalStart,
  onTurnEvent,
  trackTasks,
} from '@dsh-bridle/core/host'
import type { Scheduler } from './scheduler.ts'
import type { Settings } from './settings.ts'

/** Reports each human message, goal, command and end of a human's turn to `scheduler`. It reads no message text. */
export function trackUserActivity(host: Host<Settings>, scheduler: Scheduler): void {
  trackTasks(host)
  host.on('agent/inbox/inserted', ({ agent, message }) => {
    if (!isHumanMessage(host, agent, message)) return undefined
    const timeZone = message.source.clientTimeZone
    return Promise.all([
      scheduler.recordUserActivity('message', agent.session.id),
      timeZone && scheduler.setBrowserTimeZone(timeZone),
    ])
  })
  // DSH creates and resumes a goal only on human input.
  onGoalStart(host, (session) => isUnattended(host) || scheduler.recordUserActivity('message', session.id))
  onTurnEvent(host, ['command', 'end'], (session, { kind }) => {
    if (kind === 'command' && !isUnattended(host)) return scheduler.recordUserActivity('command', session.id)
    return (
      kind === 'end' && getTurnInfo(session)?.hasHumanMessage && scheduler.recordUserActivity('turnEnd', session.id)
    )
  })
}
