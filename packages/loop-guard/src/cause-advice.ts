import type { LoopCause } from '@dsh-bridle/core/loops'
import type { Localized } from '@dsh-bridle/core/settings'
import type { Trigger } from './interventions.ts'

const CAUSE_ADVICE: Record<LoopCause, Localized> = {
  'edit-mismatch': {
    en: 'The old text of your edit is not in the file. Read those lines again and copy them exactly, whitespace and indentation included, or match a shorter piece.',
    zh: '要替换的旧文本不在文件里。请重新读取那几行并原样复制，包括空白和缩进，或改为匹配更短的一段。',
  },
  'edit-revert': {
    en: 'Your edits undo each other, and you have tried both versions. Keep one and look for the cause elsewhere, or tell the user.',
    zh: '你的修改在互相撤销，两个版本都已经试过了。请保留其中一个，到别处查找原因，或告诉用户。',
  },
  'same-error': {
    en: 'The error stays the same, so retrying or varying the call will not help. Read the error and fix its cause, or tell the user what is in the way.',
    zh: '错误始终相同，重试或换参数都无济于事。请细读错误信息并解决它的起因，或告诉用户遇到了什么阻碍。',
  },
  'job-polling': {
    en: 'The job is still running. Call the tool with `wait: true`, which blocks until the job ends, or do other work meanwhile.',
    zh: '任务仍在运行。请在调用时加上 `wait: true`，它会一直等到任务结束；或先做别的工作。',
  },
  polling: {
    en: 'You may keep waiting if you sleep 30 seconds or more between checks. If nothing is going to change, tell the user.',
    zh: '可以继续等待，但两次检查之间请 sleep 至少 30 秒。如果不会再有变化，请告诉用户。',
  },
  'hidden-result': {
    en: 'The result does not fit in your context and is removed each time. Read a smaller part, and act on it before you read on.',
    zh: '结果放不进上下文，每次都会被移除。请每次只读一小部分，处理完再往下读。',
  },
  'no-op': {
    en: 'These calls do nothing. If you are done, or are waiting for a job or a subagent, reply in text without a tool call.',
    zh: '这些调用什么也没做。如果已经完成，或在等待任务或子智能体，请直接用文字回复，不要调用工具。',
  },
}

/** Returns the advice for `cause`, unless that of `rule` is more specific. */
export function getCauseAdvice({ rule, cause }: Trigger): Localized | undefined {
  const hasOwnAdvice = rule === 'stalled-job' || (rule === 'repeated-failure' && cause === 'same-error')
  return cause && !hasOwnAdvice ? CAUSE_ADVICE[cause] : undefined
}
