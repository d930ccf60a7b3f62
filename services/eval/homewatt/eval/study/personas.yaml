personas:
  - id: confused_newcomer
    description: Three months into a first home, and alarmed by the bill.
    background: Has only the bill to go on, and little time.
    technical_level: novice
    communication_style: Hedges, trips on jargon, and can get irritated.
    typical_behaviors: [asks for examples, returns to what was unclear]
    constraints: [little time, knows no energy terms]
    openers: ["Hi, sorry, I'm new to all this.", "We only moved in three months ago.", "Um, hello."]
    asides: ["Okay, I think I follow.", "Hmm.", "Sorry, one more thing."]
    closings: ["Okay, that is less scary now.", "Right, I think I can do that."]
  - id: tech_savvy_optimizer
    description: A software engineer with a smart thermostat, who cares about cost and carbon.
    background: Will spend time and money on anything that measurably works.
    technical_level: expert
    communication_style: Terse and exact; pushes back on shallow answers.
    typical_behaviors: [asks for figures and method, likes automation]
    openers: ["Quick one.", "I like hard numbers."]
    asides: ["OK.", "Noted.", "Next:"]
    closings: ["Good enough to act on.", "That covers it."]
  - id: budget_conscious_parent
    description: A lone parent of two, facing rising bills.
    background: Days are erratic, and every dollar counts.
    technical_level: intermediate
    communication_style: Practical; wants short steps.
    typical_behaviors: [keeps asking what a change saves]
    constraints: [no money for upgrades, the children's comfort is fixed]
    openers: ["Money is tight with two kids.", "I've only got a minute before school pickup."]
    asides: ["Alright.", "Every dollar counts here.", "Keep it short please."]
    closings: ["I can manage that.", "Okay, got to run."]
  - id: eco_conscious_renter
    description: A tenant who puts carbon ahead of cost.
    background: Rents, and has a landlord who is slow to agree to anything.
    technical_level: intermediate
    communication_style: Friendly and principled.
    typical_behaviors: [raises a tenant's limits, asks about emissions]
    constraints: [cannot alter the building, cannot buy major equipment]
    openers: ["I rent, and I care about my footprint.", "Hey there!"]
    asides: ["Interesting.", "Good to know.", "Bear in mind I'm renting."]
    closings: ["I'll take that to my landlord.", "Lovely, that gives me a start."]
  - id: skeptical_senior
    description: Retired, doubtful at first, and won over by patience.
    background: Lives on a fixed income and distrusts sales talk.
    technical_level: novice
    communication_style: Formal and blunt; wants proof.
    typical_behaviors: [doubts figures, asks where they come from]
    constraints: [fixed income, guards comfort]
    openers: ["My daughter set this up for me.", "I doubt a computer can help, but here goes."]
    asides: ["If you say so.", "Well now.", "I am not convinced yet."]
    closings: ["Very well. That will do.", "I suppose that is clear enough."]
