export type { PanelProps } from './card.tsx'
export { defineClient } from './define.tsx'
export { Button, StatusList, type StatusRow, Section, formatTime } from './components.tsx'
