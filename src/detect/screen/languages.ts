// Yes and no in languages other than English. canopy cannot judge what else such a label grants, so a Yes must say nothing else.

const anyOf = (words: string) => words.trim().split(/\s+/).join('|').replaceAll('_', ' ');

const YES = anyOf(`ja erlauben zulassen oui autoriser sí sì si sim permitir consenti tak evet да так разрешить
  是的 是 允许 允許 同意 批准 はい 許可する 許可 예 네 허용`);
const ONCE = anyOf(`einmal une_fois una_vez uma_vez una_volta один_раз 仅?一次 仅?本次 一度だけ 今回のみ 한_번만?`);
const NO = anyOf(`nein ablehnen non refuser não denegar rechazar negar rifiuta nee nej nie hayır нет ні отклонить
  否 拒绝 拒絕 不允许 いいえ 拒否する 拒否 아니요 아니오 거부`);

const SAYS_YES = new RegExp(`^(${YES}|(${ONCE}) ?(${YES}))(?!\\p{Script=Latin}|\\p{Script=Cyrillic})`, 'iu');
const ONLY_YES = new RegExp(`^((${YES}|${ONCE})[\\s\\p{P}]*)+(\\(\\w+\\))?$`, 'iu');
const SAYS_NO = new RegExp(`^(${NO}) ?($|[,，、.(（])`, 'iu');
const ONLY_NO = new RegExp(`^(${NO})( ?\\(\\w+\\))?$`, 'iu');

export const translated = {
  approves: (label: string): boolean => SAYS_YES.test(label),
  approvesOnce: (label: string): boolean => SAYS_YES.test(label) && ONLY_YES.test(label),
  refuses: (label: string): boolean => SAYS_NO.test(label),
  saysOnlyNo: (label: string): boolean => ONLY_NO.test(label),
};

/** The letters that stand for yes and for no in a pair such as `[j/N]`. */
export const YES_NO_LETTERS = /^([yjos]\/n|д\/н)$/i;
