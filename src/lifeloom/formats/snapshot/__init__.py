"""The XML and JSON snapshots of the Headway simulator, which list the attributes of a world and its cells."""
