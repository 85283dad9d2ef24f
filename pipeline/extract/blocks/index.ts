export { chooseByRules as chooseByModel } from '../html/rules.ts';
