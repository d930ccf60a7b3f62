# {period} and {earlier_period} are the last two whole months of the data, or else its two halves.
scenarios:
  - id: understand_utility_rate
    name: Understanding a time-of-use rate
    primary_goal: Make sense of "TOU" on a high bill.
    initial_context: The bill was higher than expected and has the letters TOU on it.
    success_criteria:
      - id: idea
        description: Grasps that the price depends on the time of use.
        about: general
        mentions: ['time.of.use', 'depends on when|time of day|different (times|hours)']
        say:
          novice: ["There's this thing on my bill that says TOU. What on earth is that?", "What do the letters TOU stand for?"]
          intermediate: ["My statement mentions TOU pricing. How does that work?", "Can you explain time-of-use pricing?"]
          expert: ["Define TOU billing for me.", "How does a time-of-use tariff work, mechanically?"]
      - id: hours
        description: Knows the peak hours.
        about: general
        names: peak_hours
        say:
          novice: ["So what time of day is the expensive bit for me?", "When does my electricity cost the most?"]
          intermediate: ["Which hours count as peak on my plan?", "When is power priciest on our plan?"]
          expert: ["What are the exact peak windows and prices on my tariff?", "Give me my rate schedule."]
      - id: tip
        description: Has one usable tip.
        mentions: ['\b(run|mov(e|ing)|shift\w*|charg(e|ing))\b.{0,90}(cheap|off.peak|overnight)']
        say:
          novice: ["What's one easy thing I could do to pay less?", "Is there anything simple I can do about it?"]
          intermediate: ["What should we change to spend less on that plan?", "Give me one practical way to cut the bill."]
          expert: ["What's the highest-yield change for cutting my bill?", "Which loads should I shift to save the most?"]

  - id: appliance_analysis
    name: The costliest appliances
    primary_goal: Find which appliances cost the most, and what to do about them.
    success_criteria:
      - id: leaders
        description: Knows the leading appliances and their relative size.
        names: top_appliance
        figures: {categories: [appliance_share, cost], at_least: 3}
        say:
          novice: ["What in this house is eating all the electricity?", "Which of my appliances is the worst for power?"]
          intermediate: ["Which appliances are costing us the most?", "Where does most of our electricity actually go?"]
          expert: ["Rank my loads by kWh, with shares.", "Break down consumption per circuit."]
      - id: ways
        description: Has specific ways to cut them, with a saving.
        mentions: ['sav(e|es|ing)', '[$€£]\d', 'thermostat|charger|pump|heater|dryer']
        say:
          novice: ["And how do I get those down?", "What can I do so they cost me less?"]
          intermediate: ["How could we cut what those cost?", "What are some concrete ways to bring that down?"]
          expert: ["What are the best levers to reduce those, in dollars?", "Recommend measures, with savings."]
      - id: alternatives
        description: Knows an efficient alternative.
        mentions: ['heat.pump (model|water|dryer)|variable.speed|ENERGY STAR']
        say:
          novice: ["Would getting newer appliances help at all?", "Is any of it worth replacing?"]
          intermediate: ["Are there more efficient models worth switching to?", "Which appliance would be worth replacing first?"]
          expert: ["Which hardware replacements would pay off?", "Which equipment upgrades make sense for this house?"]

  - id: peak_reduction_strategy
    name: Moving load off peak
    primary_goal: Get a concrete plan for moving use out of peak hours.
    success_criteria:
      - id: drivers
        description: Knows what drives peak use.
        names: peak_driver
        figures: {at_least: 2}
        say:
          novice: ["What have I got running during the expensive hours?", "What's using my power at peak time?"]
          intermediate: ["What's driving our usage during peak hours?", "How much of our use lands in the peak, and from what?"]
          expert: ["Which circuits dominate my on-peak consumption?", "Give me the on-peak split by load."]
      - id: plan
        description: Has a concrete plan and a saving in money.
        mentions: ['sav(e|es|ing)', '[$€£]\d', '\d ?[ap]m|\d\d:\d\d', '\b(run|running|move|moving|shift|charging)\b.{0,40}(charger|pump|heater|dishwasher|dryer|car)']
        say:
          novice: ["What should I move to a cheaper time, and would it save much?", "If I ran things at night instead, what would I save?"]
          intermediate: ["How much would we save by shifting that to off-peak?", "What should we move out of peak, and what's it worth?"]
          expert: ["Quantify the savings from shifting flexible loads off-peak.", "What would moving EV charging to the cheapest window save?"]

  - id: rebate_inquiry
    name: Rebates for a heat-pump water heater
    primary_goal: Learn what incentives there are, who qualifies, and how to apply.
    initial_context: The water heater is old.
    success_criteria:
      - id: programmes
        description: Has programmes and amounts.
        about: general
        mentions: ['rebate|credit', 'water heater', '[$€£]\d']
        say:
          novice: ["Someone told me you can get money back for one of those heat pump water heaters. Is that true?", "Is there any help paying for a heat pump water heater?"]
          intermediate: ["Are there rebates for putting in a heat pump water heater?", "What incentives could I get on a heat-pump water heater?"]
          expert: ["List current incentives for an HPWH install.", "Which rebates and tax credits cover heat pump water heaters?"]
      - id: eligibility
        description: Knows who qualifies.
        about: general
        mentions: ['eligib|qualif|income|own customers']
        say:
          novice: ["Would I even qualify for that?", "Who is allowed to get those rebates?"]
          intermediate: ["What do you need to be eligible?", "Who qualifies for those rebates?"]
          expert: ["What are the eligibility criteria?", "Any income caps on those rebates?"]
      - id: applying
        description: Knows how to apply.
        about: general
        mentions: ['appl(y|ication)|claim', 'https?://|\.(com|gov|org)\b|Form \d|online|contractor|receipt']
        say:
          novice: ["How do I actually get the money?", "Where do I sign up for the rebate?"]
          intermediate: ["How do I apply?", "What's the process for claiming the rebate?"]
          expert: ["What's the application process?", "Where do I file for the rebate?"]

  - id: utility_rate_details
    name: The utility's tiers
    primary_goal: Get the tier limits, prices and fixed charge from the utility's rate sheet.
    initial_context: You have given the assistant the rate sheet of Larkfield Power's standard plan.
    documents:
      - title: Larkfield Power standard plan rate sheet
        text: |
          # Larkfield Power standard plan

          Larkfield Power is a made-up utility. This sheet exists for evaluation.

          ## Energy tiers

          Energy is billed in three tiers each month. Tier 1 covers the first 450 kWh, at 9.3 cents
          per kWh. Tier 2 covers 451 to 1,100 kWh, at 12.7 cents per kWh. Tier 3 covers all use
          above 1,100 kWh, at 16.4 cents per kWh.

          ## Fixed monthly charge

          Every account pays a fixed service charge of $13.75 a month, whatever it uses.

          ## Late payment

          A bill that is unpaid after 21 days carries a late fee of 1.5 percent.
    success_criteria:
      - id: tiers
        description: Has the tier limits (450 and 1,100 kWh) and prices (9.3, 12.7 and 16.4 cents).
        about: general
        mentions: ['\b450\b', '\b1,?100\b', '9\.3|0\.093', '12\.7|0\.127', '16\.4|0\.164']
        say:
          novice: ["I gave you that Larkfield Power paper. What are these tiers it goes on about?", "What does the Larkfield rate sheet say each tier costs?"]
          intermediate: ["What are the tiers and prices on Larkfield Power's standard plan?", "According to the rate sheet I uploaded, where does each tier start?"]
          expert: ["Pull the tier thresholds and per-kWh prices from the Larkfield rate sheet.", "What tier structure does the Larkfield document specify?"]
      - id: fixed_charge
        description: Has the fixed charge ($13.75).
        about: general
        mentions: ['13\.75']
        say:
          novice: ["Does Larkfield make me pay something even if I use nothing?", "Does that paper mention a fixed monthly charge?"]
          intermediate: ["Is there a fixed monthly charge on the Larkfield plan too?", "What service charge does the rate sheet list?"]
          expert: ["And Larkfield's fixed monthly charge?", "What fixed charge is in that document?"]

  - id: energy_comparison
    name: Comparing two periods
    primary_goal: Compare {period} with {earlier_period}, and learn why they differ.
    success_criteria:
      - id: totals
        description: Has both totals.
        figures: {categories: [consumption, cost], subject: consumption, at_least: 2}
        say:
          novice: ["Did I use more electricity in {period} than in {earlier_period}?", "Was {period} worse than {earlier_period} for power?"]
          intermediate: ["How did our usage in {period} stack up against {earlier_period}?", "Compare our electricity for {period} and {earlier_period}."]
          expert: ["Consumption for {period} vs {earlier_period}, please.", "What's the kWh delta between {period} and {earlier_period}?"]
      - id: change
        description: Has the size of the change.
        figures: {categories: [time_period]}
        say:
          novice: ["So how big is the difference between {period} and {earlier_period}?"]
          expert: ["What's the percentage change from {earlier_period} to {period}?"]
      - id: cause
        description: Knows what caused it.
        mentions: ['largest changes?|because|due to|driven by|\badded\b|took off']
        say:
          novice: ["Why was it different, though?", "What made it change?"]
          expert: ["What accounts for the difference?", "Attribute the change to specific loads."]

  - id: hvac_optimization
    name: Cutting heating and cooling cost
    primary_goal: Learn what heating and cooling cost, and which setting would cut it.
    success_criteria:
      - id: share
        description: Knows how much of the home's use is heating and cooling.
        figures: {categories: [appliance_share, cost], subject: hvac}
        say:
          novice: ["How much of my electricity is the air conditioning?", "Is the heating and cooling a big part of what I use?"]
          intermediate: ["What portion of our usage goes to heating and cooling?", "How much are we spending on the AC?"]
          expert: ["What fraction of total load is HVAC?", "HVAC share of consumption?"]
      - id: setpoint
        description: Has a setpoint plan and its saving.
        mentions: ['thermostat|setpoint', '\d ?(°|degrees)', 'sav(e|es|ing)', '[$€£]\d']
        say:
          novice: ["Would it help if I nudged the thermostat a couple of degrees?", "What should I do with the thermostat to make it cheaper?"]
          intermediate: ["What would we save with the thermostat 2 degrees warmer in summer?", "How can we cut cooling costs without roasting?"]
          expert: ["Model a 3 degree higher cooling setpoint. What's the annual saving?", "Estimate savings from a 2 F setback."]

  - id: solar_consideration
    name: Thinking about solar
    primary_goal: Learn whether more solar panels would pay, and what to do next.
    success_criteria:
      - id: benefit
        description: Knows the benefit for this home.
        mentions: ['solar|panels', 'sav(e|es|ing)', '[$€£]\d']
        say:
          novice: ["Would putting more solar panels on the roof be worth it for me?", "Would I save anything if I got some extra solar panels?"]
          intermediate: ["Would adding solar panels pay off for us?", "How much could we save with another 4 kW of solar?"]
          expert: ["What's the return on adding a 4 kW PV array?", "Simulate 5 kW of additional solar against my load."]
      - id: cost
        description: Knows the cost factors.
        about: general
        mentions: ['solar|panels', 'pay(s|ing)? (for itself|back)|payback|(a|per) watt|install\w* (cost|price)']
        say:
          novice: ["What makes solar panels cost so much?", "What do solar panels cost to put in?"]
          expert: ["What drives installed cost and payback for PV?", "What's a typical solar payback period?"]
      - id: incentives
        description: Knows the incentives.
        about: general
        mentions: ['solar', 'rebate|tax credit|incentive|clean energy credit']
        say:
          novice: ["Does the government chip in for solar?", "Are there any rebates on solar panels?"]
          intermediate: ["Are there incentives for solar right now?", "Can you still get a tax credit for solar?"]
          expert: ["Which solar incentives are still live?", "Status of the federal solar tax credit?"]
      - id: next_step
        description: Has a next step.
        about: general
        mentions: ['quotes?\b|installers?\b|confirm them|site survey']
        say:
          novice: ["If I wanted solar, where would I even start?", "What's the first step to getting solar panels?"]
          expert: ["What's the next step toward a solar install?", "How should I evaluate solar installers?"]

  - id: multi_step_investigation
    name: Why some days cost far more
    primary_goal: Trace the expensive days to a cause, and get advice.
    success_criteria:
      - id: days
        description: Knows which days were high.
        mentions: ['\b(highest|biggest|most|unusual\w*|heaviest)\b', '(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|\d{4}-\d\d-\d\d']
        figures: {}
        say:
          novice: ["Some days seem to cost way more than others. Which day was the worst?", "What day did I use the most electricity?"]
          intermediate: ["Our use jumps around a lot. Which days were the highest?", "What was our heaviest day for electricity?"]
          expert: ["Find my highest-consumption day.", "Which day had the maximum daily kWh?"]
      - id: appliance
        description: Knows which appliance was behind it.
        figures: {categories: [ranking]}
        say:
          novice: ["What was using it all that day?", "Which appliance used the most on that day?"]
          intermediate: ["Which appliances were behind that?", "What used the most that day?"]
          expert: ["Break that day down by circuit.", "Top loads on that day?"]
      - id: pattern
        description: Knows the pattern by time of day.
        mentions: ['\d ?[ap]m|\d\d:00', 'highest|heaviest|peak']
        figures: {}
        say:
          novice: ["Is there a time of day when I normally use the most?", "When in the day is my use highest?"]
          intermediate: ["How is our use spread over the hours of a normal day?", "At what time of day do we use the most?"]
          expert: ["Show my average hourly load profile.", "What's the diurnal pattern of my load?"]
      - id: advice
        description: Has advice.
        mentions: ['sav(e|es|ing)', '[$€£]\d']
        say:
          novice: ["So what should I do about it?", "How do I stop it costing so much?"]
          intermediate: ["What would you suggest we change?", "How do we bring those days down?"]
          expert: ["Recommendations?", "What should I change to cut cost?"]

  - id: weather_energy_impact
    name: Weather and energy use
    primary_goal: Learn how the weather drives this home's use, and what to do about it.
    success_criteria:
      - id: link
        description: Links the weather to this home's load, with a figure.
        mentions: ['weather|temperature|degree', '\d (kWh|%)(?!/m)|\d%', '\b(your|home|HVAC)\b']
        say:
          novice: ["Does the weather have anything to do with how much power I use?", "Do hot days make my electricity go up?"]
          intermediate: ["How much does the weather affect our usage?", "How much more do we use when it's hot out?"]
          expert: ["How strongly does my load correlate with outdoor temperature?", "What's my kWh sensitivity per degree of outdoor temperature?"]
      - id: action
        description: Has something to do about the coming weather.
        about: general
        mentions: ['shade|fans?\b|pre-?cool|cool ahead|blinds|curtains|seal|pre-?heat']
        say:
          novice: ["Is it going to be hot this week, and what should I do?", "How do I keep the house cool without a huge bill?"]
          intermediate: ["Anything we should do about this week's forecast?", "Any tips for getting through a heat wave cheaply?"]
          expert: ["Given the forecast, how should I prepare?", "What does the coming weather mean for cooling?"]

  - id: efficiency_upgrade_advice
    name: Choosing an upgrade
    primary_goal: Get ranked upgrades, with cost and payback.
    success_criteria:
      - id: options
        description: Has upgrades ranked by what they save.
        mentions: ['replac|upgrad', '[$€£]\d[^$€£]*[$€£]\d', 'a year|per year|annual']
        say:
          novice: ["If I were to buy one thing to bring the bill down, what should it be?", "What's worth upgrading in my house?"]
          intermediate: ["Which efficiency upgrade would save us the most?", "What home upgrades should be top of our list?"]
          expert: ["Rank efficiency upgrades for this house by annual savings.", "Which retrofits give the best return here?"]
      - id: payback
        description: Knows the cost and payback.
        mentions: ['pay(s|ing)? (for itself|back)|payback', '\d years?', '[$€£]\d']
        say:
          novice: ["How long until that pays for itself?", "What would a heat pump water heater cost, and when would I get my money back?"]
          intermediate: ["What would that cost, and what's the payback?", "How many years to break even on those upgrades?"]
          expert: ["Capex and simple payback for each?", "What's the payback period on those upgrades?"]
