export { canRequestApproval, createAskDecision, requestApproval } from './approval.ts'
export { type ChatItem, registerChatEndpoint, type TurnEntry } from './chat-endpoint.ts'
export type { ChunkWatcher } from './stream-listeners.ts'
export {
  hasModelRequest,
  onTurnEvent,
  startTurn,
  type TurnEvent,
  getRootAgent,
} from './conversations.ts'
export { getConversationTitle, hasRunningAgent, isGoalRunning, onProgressEvent } from './conversation-facts.ts'
export type * from './dsh.ts'
export { OpenBlocks, endWithText } from './chunks.ts'
export {
  cancelUntrackedProgram,
  clearTermination,
  enforceTerminations,
  getTermination,
  terminateTurn,
} from './termination.ts'
export { isServingEditor, showInEditor } from './editor.ts'
export { printError } from './error-reporter.ts'
export {
  type Workspace,
  type WorkspaceFile,
  type WorkspaceLocation,
  getPathInside,
  getWorkspaceLocation,
  isRejectedAsUnread,
  createWorkspace,
} from './files.ts'
export { createShellEnvironment, isMovedToBackground, ShellResetError, updateShellDirectory } from './shell.ts'
export { type CommonEndpoints, defineEndpoint } from './endpoints.ts'
export { getEntryScope } from './entry-scope.ts'
export type { CommandReply, EntryContent, Host, SlashCommand } from './host.ts'
export type { PluginIdentity } from './settings-controller.ts'
export { AgentListeners, type Listeners } from './listeners.ts'
export { isFromPlugin, isSubagent } from './messages.ts'
export type { Presence } from './browser-pages.ts'
export { expandHome, getDshHome } from './paths.ts'
export { definePlugin } from './plugin.ts'
export { getProvider, isLocalProvider, matchesProvider, observeProviders } from './providers.ts'
export { InterruptRegistry, trackCalls, trackStreams } from './interruption.ts'
export { countQueuedPrompts, hasActiveGoal } from './pending-work.ts'
export { hasBlockingQuestion, onQuestionChange } from './questions.ts'
export { onStartupComplete } from './startup.ts'
export {
  getTask,
  getTurnInfo,
  getMessageOrigin,
  isHumanMessage,
  isPrompt,
  isUnattended,
  type Task,
  trackTasks,
  type TurnOrigin,
} from './tasks.ts'
export {
  abortTurn,
  CONTEXT_OVERFLOW_CODE,
  getConversationState,
  getTokenHeadroom,
  isWorkRequest,
  listTodos,
  onGoalStart,
  resumeWork,
  type Todo,
  writeTodos,
} from './wake-support.ts'
export { writeBytesBack, type WriteBackRequest } from './write-back.ts'
export { BACKUP_ENDPOINTS, type BackupEndpoints, type BackupResponse } from './backup-endpoints.ts'
export { countTokens } from './usage.ts'
