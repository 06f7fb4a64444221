// Claude Code 2.1.358 ignores a whole settings file if one of these keys has the wrong type. Each was tried on the client.
// For other keys, such as `autoCompactWindow`, it drops only the value.
import { asFields, type Fields, valueAt } from '../base/fields.ts';

const KEYS_BY_TYPE: Record<string, string> = {
  'true or false': `
    agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowManagedHooksOnly
    allowManagedMcpServersOnly allowManagedPermissionRulesOnly allowNestedModelAccessUnderForceLogin
    alwaysThinkingEnabled attribution.sessionUrl autoCompactEnabled autoContinueAtUsageLimit autoDreamEnabled
    autoMemoryEnabled autoScrollEnabled autoUploadSessions bashEditDiffEnabled channelsEnabled disableAgentView
    disableAllHooks disableArtifact disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources
    disableRemoteControl disableReplyCheck disableSideloadFlags disableSkillShellExecution
    disableWindowsBashCommandSplit disableWorkflows emojiCompletionEnabled enableAllProjectMcpServers enableArtifact
    enableWorkflows enforceAvailableModels fastMode fastModePerSessionOptIn fileCheckpointingEnabled
    forceRemoteSettingsRefresh idleCompaction includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled
    isolatePeerMachines permissions.blockReadsOutsideWorkingDirectories
    permissions.blockWritesOutsideWorkingDirectories permissions.denyInsteadOfPrompting
    permissions.webFetchAllowRulesSkipAsk precomputeCompactionEnabled prefersReducedMotion promptSuggestionEnabled
    remoteControlAtStartup respectGitignore respondToBashCommands sandbox.allowAppleEvents
    sandbox.allowManagedExcludedCommandsOnly sandbox.allowNestedUserNamespaces sandbox.allowNewRepositories
    sandbox.allowUnsandboxedCommands sandbox.autoAllowBashIfSandboxed sandbox.enableWeakerNestedSandbox
    sandbox.enableWeakerNetworkIsolation sandbox.enabled sandbox.failIfUnavailable showClearContextOnPlanAccept
    showMessageTimestamps showThinkingSummaries showTurnDuration skipAutoPermissionPrompt
    skipDangerousModePermissionPrompt skipWebFetchPreflight spinnerTipsEnabled statusLine.hideVimModeIndicator
    switchModelsOnFlag syncClaudeAiPlugins syncClaudeAiSkills syntaxHighlightingDisabled terminalProgressBarEnabled
    terminalTitleFromRename todoFeatureEnabled useAutoModeDuringPlan verbose voiceEnabled
    wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings`,
  'a number': `
    cleanupPeriodDays desktopSessionCleanupPeriodDays feedbackSurveyRate skillListingBudgetFraction
    skillListingMaxDescChars statusLine.padding`,
  'a text': `
    $schema advisorModel agent apiKeyHelper attribution.commit attribution.pr attributionProject autoMemoryDirectory
    autoUpdatesChannel awsAuthRefresh awsCredentialExport claudeMd customHeadersHelper daemonColdStart defaultShell
    defaultView disableAutoMode disableDeepLinkRegistration downloadsMirrorUrl feedbackDrafts gcpAuthRefresh
    language managedSourcesBehavior minimumVersion model otelHeadersHelper outputStyle parentSettingsBehavior
    permissions.defaultMode permissions.disableAutoMode permissions.disableBypassPermissionsMode plansDirectory
    pluginTrustMessage prUrlTemplate processWrapper proxyAuthHelper requiredMaximumVersion requiredMinimumVersion
    statusLine.command statusLine.type timeFormat timeZone tui workflowSizeGuideline`,
  'a list': `
    allowedChannelPlugins allowedHttpHookUrls availableModels blockedMarketplaces claudeMdExcludes
    companyAnnouncements fallbackModel hooks.PermissionRequest hooks.PreToolUse httpHookAllowedEnvVars
    permissions.additionalDirectories permissions.allow permissions.ask permissions.deny
    pluginSuggestionMarketplaces sandbox.excludedCommands sshConfigs strictKnownMarketplaces`,
  'an object': `
    autoMode enabledPlugins env fileSuggestion modelOverrides permissions pluginConfigs remote sandbox
    sandbox.credentials sandbox.filesystem sandbox.ignoreViolations sandbox.network sandbox.ripgrep skillOverrides
    spinnerVerbs statusLine voice worktree`,
};

function typeOf(value: unknown): string | undefined {
  if (Array.isArray(value)) return 'a list';
  if (asFields(value)) return 'an object';
  return { boolean: 'true or false', number: 'a number', string: 'a text' }[typeof value as string];
}

/** Why the client would ignore these settings. It quotes no value, since the file may hold a key. */
export function whyIgnored(settings: Fields): string | undefined {
  for (const [type, keys] of Object.entries(KEYS_BY_TYPE)) {
    for (const key of keys.trim().split(/\s+/)) {
      const value = valueAt(settings, key.split('.'));
      if (value !== undefined && typeOf(value) !== type) return `"${key}" is not ${type}`;
    }
  }
  const plugins = Object.entries(asFields(settings.enabledPlugins) ?? {});
  const [plugin] = plugins.find(([, value]) => typeof value === 'string' || typeof value === 'number') ?? [];
  if (plugin) return `"enabledPlugins.${plugin}" is not true or false`;
  return Number(settings.cleanupPeriodDays) <= 0 ? '"cleanupPeriodDays" is not above 0' : undefined;
}
