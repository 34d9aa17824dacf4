import type { NotificationResult, NotifierError } from '../journal-format.ts'

function formatEnglishError(error: NotifierError): string {
  switch (error.kind) {
    case 'not-found':
      return `no notifier: ${error.program} was not found. Install it, or set notifyScript to a script that exists.`
    case 'not-executable':
      return `${error.program} may not be run; make it executable (chmod +x).`
    case 'timeout':
      return `${error.program} did not finish within ${error.timeoutSeconds} s.`
    case 'nonzero-exit':
      return `${error.program} exited with ${error.exitStatus}${error.stderr ? `: ${error.stderr}` : '.'}`
    case 'spawn-error':
      return `${error.program}: ${error.message}`
    case 'webhook-rejected':
      return `the webhook did not accept it (HTTP ${error.status})${error.detail ? `: ${error.detail}` : '.'}`
    case 'webhook-redirect':
      return `the webhook redirects elsewhere (HTTP ${error.status}). Set webhookUrl to the final address.`
    case 'webhook-timeout':
      return `the webhook did not answer within ${error.timeoutSeconds} s.`
    case 'webhook-unreachable':
      return `the webhook cannot be reached: ${error.detail}`
  }
}

function formatChineseError(error: NotifierError): string {
  switch (error.kind) {
    case 'not-found':
      return `没有可用的通知程序：找不到 ${error.program}。请安装它，或把 notifyScript 设为一个存在的脚本。`
    case 'not-executable':
      return `${error.program} 没有执行权限，请先 chmod +x。`
    case 'timeout':
      return `${error.program} 在 ${error.timeoutSeconds} 秒内没有结束。`
    case 'nonzero-exit':
      return `${error.program} 的退出码为 ${error.exitStatus}${error.stderr ? `：${error.stderr}` : '。'}`
    case 'spawn-error':
      return `${error.program}: ${error.message}`
    case 'webhook-rejected':
      return `webhook 没有接受这条消息（HTTP ${error.status}）${error.detail ? `：${error.detail}` : '。'}`
    case 'webhook-redirect':
      return `webhook 重定向到了别处（HTTP ${error.status}），请把 webhookUrl 设为最终的地址。`
    case 'webhook-timeout':
      return `webhook 在 ${error.timeoutSeconds} 秒内没有响应。`
    case 'webhook-unreachable':
      return `无法连接 webhook：${error.detail}`
  }
}

const en = {
  formatNotificationResult({ isSent, error }: NotificationResult): string {
    if (!error) return isSent ? 'A notification was sent.' : 'The notification failed.'
    return `${isSent ? 'A notification was sent, but one channel' : 'The notification'} failed: ${formatEnglishError(error)}`
  },
  macosPermissionHint:
    'If nothing appeared, allow notifications for Script Editor in System Settings → Notifications. macOS reports no error without that permission.',
  notifyOffHint: 'notify is false, so nothing is sent except this test.',
}

const zh: typeof en = {
  formatNotificationResult({ isSent, error }) {
    if (!error) return isSent ? '已发送通知。' : '通知发送失败。'
    return `${isSent ? '已发送通知，但有一个渠道失败' : '通知发送失败'}：${formatChineseError(error)}`
  },
  macosPermissionHint:
    '如果没有看到通知，请在“系统设置 → 通知”中允许“脚本编辑器”发送通知。缺少这项权限时，macOS 不会报错。',
  notifyOffHint: 'notify 为 false，除这次测试外不会发送任何通知。',
}

export const channelStrings = { en, zh }
