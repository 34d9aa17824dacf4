import type { TimeZone } from '@dsh-bridle/core/gates'
import type { Host } from '@dsh-bridle/core/host'
import type { Language } from '@dsh-bridle/core/settings'
import type { ProcessIdentity } from '../alerts/orphans.ts'
import type { Settings } from '../settings.ts'
import { formatReport } from './format.ts'
import { markReportRead, readReport } from './service.ts'

type ReportRequest = { pageLanguage?: Language | undefined }

/** The report's endpoint handlers and its slash command. */
export function createReportHandlers(host: Host<Settings>, identity: ProcessIdentity) {
  const report = ({ pageLanguage }: ReportRequest = {}) =>
    readReport(host.journal, identity, (host.settings.language === 'auto' && pageLanguage) || host.language)
  return {
    endpoints: {
      report,
      async unread(request: ReportRequest) {
        const { language, conversations } = await report(request)
        const rows = conversations.flatMap(({ id, rows }) => (host.pages.isDisplayed(id) ? [] : rows))
        return { language, unreadCount: rows.filter(({ isUnread }) => isUnread).length }
      },
      async markRead({ viewedAt }: { viewedAt: number }) {
        markReportRead(host.journal, await report(), Math.min(viewedAt, Date.now()))
      },
    },
    async runReportCommand(zone: TimeZone): Promise<string> {
      const result = await report()
      markReportRead(host.journal, result)
      return formatReport(result, zone)
    },
  }
}
