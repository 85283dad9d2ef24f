import { requireAccess } from '../crawl/access.ts';
import { type CheckResult, check } from '../crawl/check.ts';
import { type SessionPlan, type SessionRequest, withCorpus } from '../session.ts';

export async function checkCorpus(request: SessionRequest): Promise<CheckResult> {
  const configure: SessionPlan['configure'] = (_layout, config, options) => {
    requireAccess(config, options);
    return config;
  };
  const { notices: _, ...counts } = await withCorpus(request, { command: 'check', configure }, check);
  return counts;
}
