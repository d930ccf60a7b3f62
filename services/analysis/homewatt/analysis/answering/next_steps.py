"""What a person might ask next."""

from homewatt.analysis.answering.calls import Call

_SAVE, _TOP = "How can I lower my bill?", "What uses the most energy?"
_AFTER = {
    "query_usage": ["What did that cost?", "How does that compare with the period before?", _TOP],
    "compare_periods": [_TOP, "Is my use trending up?"],
    "rank_appliances": ["Which appliances cost the most?", _SAVE],
    "cost_by_appliance": [_SAVE, "How much do I use in peak hours?"],
    "analyze_peak_hours": ["What would I save by moving loads off-peak?", "What are my rates?"],
    "get_bills": ["Why did that bill change?", _SAVE],
    "explain_bill_change": [_SAVE, "Were there any unusual days?"],
    "get_tariff": ["How much do I use in peak hours?", "Would another tariff be cheaper?"],
    "analyze_solar": ["Would a battery pay off?", "How can I make better use of my solar?"],
    "what_if_move_load": ["Plan my devices for tonight", _SAVE],
    "what_if_solar": ["Are there incentives for solar panels?", "Would a battery pay off?"],
    "advise_savings": ["Plan my devices for tonight", "Would another tariff be cheaper?"],
    "describe_data": ["Give me an overview of my energy use", _TOP],
}


def next_steps(call: Call) -> list[str]:
    return _AFTER.get(call.skill, [_SAVE, _TOP])
