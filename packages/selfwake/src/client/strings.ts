import type { Localized } from '@dsh-bridle/core/settings'

const en = {
  status: 'Status',
  day: 'Last 24 hours',
  quietHours: 'Quiet hours',
  wake: 'Wake',
  now: 'Now',
  noWakes: 'No wakes in the last 24 hours.',
  manual: (text: string) => `${text} (Asked for by you.)`,
  alerts: 'Alert notifications',
  test: 'Send a test wake',
  testing: 'Sending…',
  testHint: 'The test uses the saved settings, not unsaved edits.',
}

const zh: typeof en = {
  status: '状态',
  day: '最近 24 小时',
  quietHours: '免打扰',
  wake: '唤醒',
  now: '现在',
  noWakes: '最近 24 小时没有唤醒。',
  manual: (text) => `${text}（手动触发）`,
  alerts: '提醒通知',
  test: '发送一次测试唤醒',
  testing: '发送中…',
  testHint: '测试使用已保存的设置，不含未保存的修改。',
}

export const cardStrings: Localized<typeof en> = { en, zh }
