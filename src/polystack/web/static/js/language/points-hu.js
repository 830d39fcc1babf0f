// The words of the NES game and of playing for points, in Hungarian.

export const points = {
  "rules.nes": "NES",
  "rules.nes.more": "A konzolos játék: egyre gyorsul, 430 sorig tart. A több pont nyer.",
  firstLevel: "Szint (0–19)",
  tapRate: "Lenyomás/mp",
  tapRateTitle: "Ilyen gyorsan nyomhatja a gombokat egy ágens: 12, 15, 20 vagy 30. Rád nem vonatkozik.",
  level: "Szint",
  tetrisRate: "Tetriszek",
  "agent.bestScorer": "A legerősebb: a pontokat a kockázattal méri össze",
  "cost.points": "{n} ponttal kevesebb várható",
  "cost.risks": "A közeli vesztés kockázata {played}% a jobb lépés {best}%-a helyett.",
  "unit.points": "elvesztett várható pont",
  "value.expected_points": "Várható pontok",
  "value.expected_points.more": "Becslés, a vesztés kockázatát is beszámítva. A többinél a lemaradás látszik.",
  "value.death_risk": "Vesztés kockázata (%)",
  "value.death_risk.more": "Becslés nagyjából a következő száz elemre. A kisebb a jobb.",
  "error.bad_rate": "A másodpercenkénti lenyomások száma ezek egyike lehet: {choices}.",
  "field.level": "A szint",
};
