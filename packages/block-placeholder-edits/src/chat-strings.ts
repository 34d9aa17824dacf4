// The clauses of a line in the chat's row.
import type { Localized } from '@dsh-bridle/core/settings'

type Action = 'denied' | 'rejected' | 'reverted'

const en = {
  formatLine: (path: string, clauses: string[]) => `\`${path}\`: ${clauses.join(', ')}`,
  formatAction: (action: Action, count: number) =>
    `write ${action === 'rejected' ? 'rejected by you' : action}${count > 1 ? ` ${count} times` : ''}`,
  neverRedone: 'never redone',
  rewritten: 'then written in full',
  rewrittenLater: 'written in full in a later turn',
  changed: 'then changed',
  changedLater: 'changed later',
  confirmed: 'confirmed by a retry',
  approved: 'approved by you',
  notice: 'may be incomplete',
  noBackup: 'no backup',
  accepted: 'then accepted by you',
  restored: 'restored by you',
}

const zh: typeof en = {
  formatLine: (path, clauses) => `\`${path}\`：${clauses.join('，')}`,
  formatAction: (action, count) =>
    `写入${{ denied: '被拒绝', rejected: '已由你拒绝', reverted: '已回退' }[action]}${count > 1 ? ` ${count} 次` : ''}`,
  neverRedone: '之后没有重写',
  rewritten: '随后已完整写入',
  rewrittenLater: '已在之后的轮次中完整写入',
  changed: '随后有改动',
  changedLater: '之后又有改动',
  confirmed: '模型已重试确认',
  approved: '已由你批准',
  notice: '内容可能不完整',
  noBackup: '没有备份',
  accepted: '随后已由你采用',
  restored: '已由你恢复',
}

export const CHAT_STRINGS: Localized<typeof en> = { en, zh }
