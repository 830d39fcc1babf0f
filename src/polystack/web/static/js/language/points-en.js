// The words of the NES game and of playing for points, in English.

export const points = {
  "rules.nes": "NES",
  "rules.nes.more": "The console game: ever faster, up to 430 lines. The most points win.",
  firstLevel: "Level (0–19)",
  tapRate: "Taps a second",
  tapRateTitle: "How fast an agent may press keys: 12, 15, 20 or 30. It does not bind you.",
  level: "Level",
  tetrisRate: "Tetrises",
  "agent.bestScorer": "The strongest: it weighs points against the risk of dying",
  "cost.points": "{n} points less to be expected",
  "cost.risks": "The risk of dying soon is {played}%, against {best}%.",
  "unit.points": "expected points lost",
  "value.expected_points": "Points to come",
  "value.expected_points.more": "An estimate that counts the risk of dying. The others show how far they fall short.",
  "value.death_risk": "Risk of dying (%)",
  "value.death_risk.more": "An estimate for about the next hundred pieces. Lower is better.",
  "error.bad_rate": "The taps a second must be one of {choices}.",
  "field.level": "The level",
};
